#include "controller/mirror/mirror.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/stop.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "controller/mirror/commit_kinds.h"
#include "controller/mirror/repository_copy.h"
#include "model/fetch_error.h"

namespace perflab::controller {
namespace {

constexpr absl::string_view kKeptRefs = "refs/perflab/kept/";
constexpr absl::Duration kLongestSilence = absl::Seconds(30);
constexpr size_t kLongestSubject = 200;
constexpr int kMostCommitsListed = 5000;
constexpr const char* kLogFormat = "--format=%H%x00%ct%x00%an%x00%s%x00%P";

// From a line in kLogFormat.
v1::Revision ParseLogLine(const std::string& line) {
  std::vector<std::string> fields = absl::StrSplit(line, '\0');
  fields.resize(5);
  v1::Revision revision;
  revision.set_id(fields[0]);
  revision.set_name(fields[0]);
  revision.set_kind(v1::Revision::KIND_COMMIT);
  if (int64_t seconds = 0; absl::SimpleAtoi(fields[1], &seconds))
    revision.mutable_date()->set_seconds(seconds);
  revision.set_author(text::ValidUtf8(fields[2].substr(0, kLongestSubject)));
  revision.set_subject(text::ValidUtf8(fields[3].substr(0, kLongestSubject)));
  for (const absl::string_view parent : absl::StrSplit(fields[4], ' ', absl::SkipEmpty()))
    revision.add_parents(std::string(parent));
  return revision;
}

bool IsBranchOrTag(const std::string& ref) {
  return absl::StartsWith(ref, "refs/heads/") || absl::StartsWith(ref, "refs/tags/");
}

absl::Status CheckPush(const v1::Push& push) {
  bool is_valid =
      std::ranges::all_of(push.commits(), git::IsFullHash) &&
      std::ranges::all_of(push.shallow(), git::IsFullHash) &&
      (push.head().empty() || git::IsFullHash(push.head()) || IsBranchOrTag(push.head()));
  for (const auto& [ref, commit] : push.refs()) {
    is_valid = is_valid && IsBranchOrTag(ref) && ref.find_first_of(" \n") == std::string::npos &&
               git::IsFullHash(commit);
  }
  for (const auto& [ref, tag] : push.tags()) is_valid = is_valid && git::IsFullHash(tag);
  return is_valid ? absl::OkStatus() : BadInput("a push takes full hashes, branches and tags only");
}

}  // namespace

Mirror::Mirror(const std::filesystem::path& folder)
    // Other protocols, such as ext::, would run a submitter's command on the controller.
    : git_(folder, {{"GIT_DIR", folder.string()},
                    {"GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh"},
                    // Whatever this host's default, so that any git can open a backup.
                    {"GIT_DEFAULT_REF_FORMAT", "files"},
                    // For a server that stalls half way.
                    {"GIT_HTTP_LOW_SPEED_LIMIT", "1"},
                    {"GIT_HTTP_LOW_SPEED_TIME", "120"}}) {}

bool Mirror::Exists() const {
  return std::filesystem::exists(git_.directory() / "info/attributes");
}

absl::Status Mirror::Create(const std::string& object_format) {
  if (Exists()) return absl::OkStatus();
  RETURN_IF_ERROR(system::MakeFolder(git_.directory() / "info"));
  RETURN_IF_ERROR(git_.WithEnvironment({{"GIT_DEFAULT_HASH", object_format}})
                      .Run({"init", "--quiet", "--bare", "--template="})
                      .status());
  RETURN_IF_ERROR(git_.Run({"config", "core.fsync", "committed,reference"}).status());
  // A collection in the background could remove files from under a backup.
  RETURN_IF_ERROR(git_.Run({"config", "gc.autoDetach", "false"}).status());
  // Projects often keep their benchmarks out of release archives; agents need the whole tree.
  return system::WriteFile(git_.directory() / "info/attributes",
                           "* -export-ignore -export-subst\n");
}

absl::Status Mirror::CopyInto(const std::filesystem::path& folder) {
  const std::lock_guard lock(writing_);
  return Exists() ? CopyRepository(git_.directory(), folder / git_.directory().filename())
                  : absl::OkStatus();
}

absl::Status Mirror::Check(const std::set<std::string>& needed_commits) {
  const std::lock_guard lock(writing_);
  if (!Exists()) {
    if (needed_commits.empty()) return absl::OkStatus();
    return Failure(git_.directory().string(), " is missing");
  }
  RETURN_IF_ERROR(git_.Run({"fsck", "--connectivity-only", "--no-dangling"}).status());
  ASSIGN_OR_RETURN(const auto present,
                   git_.ExistingObjects({needed_commits.begin(), needed_commits.end()}));
  if (present.size() == needed_commits.size()) return absl::OkStatus();
  return Failure("it lacks ", needed_commits.size() - present.size(),
                 " of the commits that were run, such as ",
                 *std::ranges::mismatch(needed_commits, present).in1);
}

absl::Status Mirror::Delete() {
  const std::scoped_lock lock(fetching_, writing_);
  return system::RemoveTree(git_.directory());
}

absl::StatusOr<std::string> Mirror::Fetch(const std::string& url, const Logins& logins,
                                          std::vector<std::string> arguments) {
  const auto from_remote = [&](absl::Duration timeout, std::vector<std::string> command) {
    const auto give_up = [this] { return interruptions_ > 0 || system::StopRequested(); };
    absl::StatusOr<std::string> output =
        git_.WithEnvironment(logins).WithTimeout(timeout, give_up).Run(std::move(command));
    if (output.ok() || absl::IsCancelled(output.status())) return output;
    return absl::StatusOr<std::string>(
        BadInput(model::kFetchErrorText, "; check its URL, and if it is private, ",
                 "store a login with `perflab secret set --url`: ", output.status().message()));
  };
  // A fetch may rightly take long, so a quick question first shows whether the remote answers.
  std::vector<std::string> list_refs = {"ls-remote", "--symref", "--", url};
  if (Exists()) list_refs.emplace_back("HEAD");
  RETURN_IF_ERROR(system::MakeFolder(git_.directory()));
  ASSIGN_OR_RETURN(const std::string refs, from_remote(kLongestSilence, std::move(list_refs)));
  std::string head;
  std::string some_hash;
  for (const std::string& line : git::Lines(refs)) {
    absl::string_view target = absl::string_view(line).substr(0, line.find('\t'));
    if (!absl::ConsumePrefix(&target, "ref: ")) {
      some_hash = std::string(target);
    } else if (line.ends_with("\tHEAD")) {
      head = std::string(target);
    }
  }
  std::unique_lock lock(writing_);
  RETURN_IF_ERROR(Create(git::ObjectFormatOf(some_hash)));
  // Here, and not at the end of the fetch, so that it removes no file from under a backup.
  git_.Run({"gc", "--auto", "--quiet"}).IgnoreError();
  lock.unlock();
  arguments.insert(arguments.begin(),
                   {"fetch", "--quiet", "--prune", "--no-tags", "--no-auto-gc", "--", url});
  RETURN_IF_ERROR(from_remote(git::kLongestCommand, std::move(arguments)).status());
  return head;
}

absl::Status Mirror::FetchProject(const std::string& url, const Logins& logins) {
  const std::lock_guard lock(fetching_);
  ASSIGN_OR_RETURN(const std::string head,
                   Fetch(url, logins, {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}));
  return head.empty() ? absl::OkStatus() : git_.Run({"symbolic-ref", "--", "HEAD", head}).status();
}

absl::StatusOr<std::string> Mirror::FetchOne(const std::string& url, const std::string& revision,
                                             const Logins& logins) {
  if (revision.find_first_of(":*") != std::string::npos) {
    return BadInput(text::Quoted(revision), " is not a branch, a tag or a full hash");
  }
  const std::lock_guard lock(fetching_);
  RETURN_IF_ERROR(Fetch(url, logins, {revision.empty() ? "HEAD" : revision}).status());
  const std::optional<std::string> commit = git_.FindCommit("FETCH_HEAD");
  if (!commit) return BadInput(text::Quoted(revision), " is not a commit");
  RETURN_IF_ERROR(Keep(*commit));
  return *commit;
}

absl::Status Mirror::Receive(const v1::Push& push, const std::filesystem::path& pack) {
  RETURN_IF_ERROR(CheckPush(push));
  const std::scoped_lock lock(fetching_, writing_);
  RETURN_IF_ERROR(Create(git::ObjectFormatOf(push.commits().empty() ? "" : push.commits(0))));
  if (!push.borrowed().empty()) RETURN_IF_ERROR(Borrow(push.borrowed()));
  if (!std::filesystem::is_empty(pack)) {
    RETURN_IF_ERROR(git_.RunOnFile({"index-pack", "--stdin", "--fix-thin"}, pack).status());
  }
  RETURN_IF_ERROR(UpdateShallow(push));
  // Fails unless every object that the commits need is here. A partial clone has less to lend.
  if (push.borrowed().empty()) {
    RETURN_IF_ERROR(
        git_.RunOnText({"rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"},
                       absl::StrJoin(push.commits(), "\n") + "\n")
            .status());
  }
  for (const std::string& commit : push.commits()) RETURN_IF_ERROR(Keep(commit));
  return UpdateRefs(push);
}

// Such a mirror lasts for one run, so nothing in it need reach the disk.
absl::Status Mirror::Borrow(const std::string& objects) {
  const std::filesystem::path file = git_.directory() / "objects/info/alternates";
  RETURN_IF_ERROR(git_.Run({"config", "core.fsync", "none"}).status());
  return system::WriteFile(
      file, absl::StrCat(system::ReadFile(file, system::kMiB).value_or(""), objects, "\n"));
}

// A commit is shallow here for exactly as long as one of its parents is missing.
absl::Status Mirror::UpdateShallow(const v1::Push& push) {
  const std::filesystem::path file = git_.directory() / "shallow";
  std::vector<std::string> candidates =
      git::Lines(system::ReadFile(file, 64 * system::kMiB).value_or(""));
  candidates.insert(candidates.end(), push.shallow().begin(), push.shallow().end());
  ASSIGN_OR_RETURN(candidates, git_.ExistingObjects(candidates));
  std::set<std::string> shallow;
  for (const std::string& commit : candidates) {
    ASSIGN_OR_RETURN(const std::string object, git_.Run({"cat-file", "commit", commit}));
    std::vector<std::string> parents;
    for (const std::string& line : git::Lines(object.substr(0, object.find("\n\n")))) {
      if (absl::StartsWith(line, "parent "))
        parents.emplace_back(absl::StripPrefix(line, "parent "));
    }
    ASSIGN_OR_RETURN(const std::vector<std::string> present, git_.ExistingObjects(parents));
    if (present.size() < parents.size()) shallow.insert(commit);
  }
  if (shallow.empty()) return system::RemoveTree(file);
  return system::WriteFile(file, absl::StrJoin(shallow, "\n") + "\n");
}

absl::Status Mirror::UpdateRefs(const v1::Push& push) {
  std::vector<std::string> targets;
  for (const auto& [ref, commit] : push.refs()) targets.push_back(commit);
  ASSIGN_OR_RETURN(targets, git_.ExistingObjects(targets));
  std::vector<std::string> tags;
  for (const auto& [ref, tag] : push.tags()) tags.push_back(tag);
  ASSIGN_OR_RETURN(tags, git_.ExistingObjects(tags, "tag"));
  std::set<std::string> present(targets.begin(), targets.end());
  present.insert(tags.begin(), tags.end());
  ASSIGN_OR_RETURN(const std::string listed,
                   git_.Run({"for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags"}));
  // A branch "a/b" cannot exist beside a branch "a", which the sender must since have deleted.
  std::string deletions;
  for (const std::string& old : git::Lines(listed)) {
    const bool in_the_way =
        !push.refs().contains(old) && std::ranges::any_of(push.refs(), [&](const auto& entry) {
          return absl::StartsWith(entry.first, old + "/") ||
                 absl::StartsWith(old, entry.first + "/");
        });
    if (in_the_way) absl::StrAppend(&deletions, "delete ", old, "\n");
  }
  std::string updates;
  for (const auto& [ref, commit] : push.refs()) {
    if (!present.contains(commit)) continue;
    const auto tag = push.tags().find(ref);
    const bool has_tag = tag != push.tags().end() && present.contains(tag->second);
    absl::StrAppend(&updates, "update ", ref, " ", has_tag ? tag->second : commit, "\n");
  }
  for (const std::string& commands : {deletions, updates}) {
    if (!commands.empty())
      RETURN_IF_ERROR(git_.RunOnText({"update-ref", "--stdin"}, commands).status());
  }
  if (push.head().empty()) return absl::OkStatus();
  if (IsBranchOrTag(push.head())) return git_.Run({"symbolic-ref", "HEAD", push.head()}).status();
  return git_.Run({"update-ref", "--no-deref", "HEAD", push.head()}).status();
}

absl::Status Mirror::Keep(const std::string& commit) {
  const std::lock_guard lock(writing_);
  return git_.Run({"update-ref", absl::StrCat(kKeptRefs, commit), commit}).status();
}

absl::Status Mirror::MoveBranch(const std::string& name, const std::string& commit) {
  const std::scoped_lock lock(fetching_, writing_);
  const std::string ref = "refs/heads/" + name;
  return git_.FindCommit(ref) ? git_.Run({"update-ref", ref, commit}).status() : absl::OkStatus();
}

bool Mirror::Precedes(const std::string& ancestor, const std::string& commit) const {
  return git_.Run({"merge-base", "--is-ancestor", ancestor, commit}).ok();
}

absl::StatusOr<std::vector<std::string>> Mirror::RecentCommits() const {
  if (!Exists() || std::filesystem::exists(git_.directory() / "shallow")) {
    return std::vector<std::string>();
  }
  ASSIGN_OR_RETURN(const std::string commits,
                   git_.Run({"for-each-ref", "--sort=-committerdate", "--count=1000",
                             "--format=%(objectname)", std::string(kKeptRefs), "refs/heads"}));
  return git::Lines(commits);
}

std::vector<std::string> Mirror::TagObjects() const {
  if (!Exists()) return {};
  return git::Lines(git_.Run({"for-each-ref", "--sort=-creatordate", "--count=10000",
                              "--format=%(objectname)", "refs/tags"})
                        .value_or(""));
}

std::optional<v1::Revision> Mirror::Find(const std::string& name) const {
  const std::optional<std::string> commit = Exists() ? git_.FindCommit(name) : std::nullopt;
  if (!commit) return std::nullopt;
  v1::Revision revision = ParseLogLine(
      git_.Run({"log", "-1", "--no-show-signature", kLogFormat, *commit}).value_or(*commit));
  revision.set_name(name);
  revision.set_tagged(git_.HasTag(name));
  return revision;
}

absl::StatusOr<v1::Commits> Mirror::Range(const v1::ListCommitsRequest& request) const {
  v1::Commits range;
  std::vector<std::string> ends = {request.last(), request.base()};
  ends.insert(ends.end(), request.known().begin(), request.known().end());
  if (!Exists() || !std::ranges::all_of(ends, git::IsFullHash)) return range;
  ASSIGN_OR_RETURN(const std::vector<std::string> present, git_.ExistingObjects(ends));
  if (present != ends) return range;
  ASSIGN_OR_RETURN(
      const std::string log,
      git_.RunOnText({"log", "--first-parent", "--reverse", "--no-show-signature",
                      absl::StrCat("--max-count=", kMostCommitsListed), kLogFormat, "--stdin"},
                     absl::StrJoin(ends, "\n^") + "\n"));
  for (const std::string& line : git::Lines(log)) *range.add_commits() = ParseLogLine(line);
  if (request.classify()) RETURN_IF_ERROR(ClassifyCommits(git_, range));
  if (request.paths().empty()) return range;
  ASSIGN_OR_RETURN(const std::string changed,
                   git_.Run({"diff-tree", "-r", "-z", "--name-only", ends[0], ends[1]}));
  const std::vector<absl::string_view> files = absl::StrSplit(changed, '\0', absl::SkipEmpty());
  for (const std::string& glob : request.paths()) {
    if (std::ranges::any_of(files, std::bind_front(text::GlobMatches, glob)))
      range.add_touched(glob);
  }
  return range;
}

absl::StatusOr<std::vector<v1::Revision>> Mirror::Between(const std::string& base,
                                                          const std::string& last,
                                                          size_t most) const {
  ASSIGN_OR_RETURN(const std::string log,
                   git_.Run({"log", "--topo-order", "--reverse", "--no-show-signature",
                             absl::StrCat("--max-count=", most), kLogFormat, base + ".." + last}));
  std::vector<v1::Revision> commits;
  for (const std::string& line : git::Lines(log)) commits.push_back(ParseLogLine(line));
  return commits;
}

absl::StatusOr<std::string> Mirror::Import(const std::string& script) {
  const std::lock_guard lock(writing_);
  return git_.RunOnText({"fast-import", "--quiet", "--force"}, script);
}

absl::StatusOr<std::vector<std::string>> Mirror::FirstParents(const std::string& branch) const {
  const auto tip = Exists() ? git_.FindCommit(branch.empty() ? "HEAD" : branch) : std::nullopt;
  if (!tip) return std::vector<std::string>();
  ASSIGN_OR_RETURN(const std::string commits, git_.Run({"rev-list", "--first-parent", *tip}));
  return git::Lines(commits);
}

absl::Status Mirror::Archive(const std::string& commit, const std::filesystem::path& to) const {
  if (!git::IsFullHash(commit)) return BadInput(text::Quoted(commit), " is not a full hash");
  // The host's settings and attributes would run filters such as LFS's, and change line ends and
  // modes. The commit's own attributes still count, as they do in any checkout.
  const git::Git plain = git_.WithEnvironment({{"GIT_CONFIG_NOSYSTEM", "1"},
                                               {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                               {"GIT_CONFIG_PARAMETERS", ""},
                                               {"GIT_ATTR_NOSYSTEM", "1"},
                                               {"GIT_CONFIG_COUNT", "1"},
                                               {"GIT_CONFIG_KEY_0", "core.attributesFile"},
                                               {"GIT_CONFIG_VALUE_0", "/dev/null"}});
  return plain.Run({"archive", "--format=tar.gz", "-1", "--output=" + to.string(), commit})
      .status();
}

}  // namespace perflab::controller
