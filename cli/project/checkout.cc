#include "cli/project/checkout.h"

#include <set>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

namespace fs = std::filesystem;

// Keeps the first message of a push under gRPC's limit.
constexpr int kMostRefs = 10'000;

absl::StatusOr<fs::path> GitPath(const git::Git& git, const std::string& name) {
  ASSIGN_OR_RETURN(const std::string path, git.Run({"rev-parse", "--git-path", name}));
  return git.directory() / path;
}

// Without the filter such a file would travel whole, and be compared with a commit's pointer.
absl::Status RequireLfsFilterIfUsed(const git::Git& git) {
  if (git.Run({"config", "--get-regexp", R"(^filter\.lfs\.(clean|process)$)", "."}).ok())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string changed,
                   git.Run({"diff", "--cached", "--name-only", "-z", "--no-renames",
                            "--no-relative", "--diff-filter=AM", "--", ":(top,attr:filter=lfs)"}));
  if (changed.empty()) return absl::OkStatus();
  return BadInput(text::Quoted(changed.substr(0, changed.find('\0'))),
                  " is kept in Git LFS, which is not set up here; run `git lfs install`");
}

}  // namespace

absl::StatusOr<Checkout> Checkout::Open(const fs::path& location) {
  const git::Git own(location);
  const absl::StatusOr<fs::path> objects = GitPath(own, "objects");
  if (!objects.ok()) {
    return BadInput("cannot use the repository ", location.string(), "; \"repository\" must be a ",
                    "URL or the path of a git repository: ", objects.status().message());
  }
  ASSIGN_OR_RETURN(const fs::path index, GitPath(own, "index"));
  ASSIGN_OR_RETURN(fs::path shallow, GitPath(own, "shallow"));
  ASSIGN_OR_RETURN(system::TempFolder scratch, system::TempFolder::Create());
  RETURN_IF_ERROR(system::MakeFolder(scratch.path() / "objects/info"));
  RETURN_IF_ERROR(system::MakeFolder(scratch.path() / "objects/pack"));
  RETURN_IF_ERROR(
      system::WriteFile(scratch.path() / "objects/info/alternates", objects->string() + "\n"));
  if (fs::exists(index)) {
    fs::copy_file(index, scratch.path() / "index");
    // git goes by the index's age to notice edits made in the second in which it was written.
    fs::last_write_time(scratch.path() / "index", fs::last_write_time(index));
  }
  std::map<std::string, std::string> environment = {
      {"GIT_OBJECT_DIRECTORY", (scratch.path() / "objects").string()},
      {"GIT_INDEX_FILE", (scratch.path() / "index").string()}};
  // Equal working trees then make equal commits, and share a cached build.
  for (const std::string who : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    environment.insert({{who + "NAME", "perflab"},
                        {who + "EMAIL", "perflab@invalid"},
                        {who + "DATE", "@0 +0000"}});
  }
  return Checkout(std::move(scratch), git::Git(location, std::move(environment)),
                  fs::absolute(*objects), std::move(shallow));
}

absl::StatusOr<v1::Revision> Checkout::Snapshot() const {
  // git would not look at files that are marked as unchanged, which it lists in lower case.
  ASSIGN_OR_RETURN(const std::string listed, git_.Run({"ls-files", "-v", "-z", "--", ":/"}));
  std::string marked;
  for (absl::string_view file : absl::StrSplit(listed, '\0')) {
    if (absl::ConsumePrefix(&file, "h ")) marked.append(file.data(), file.size()).push_back('\0');
  }
  RETURN_IF_ERROR(
      git_.RunOnText({"update-index", "--no-assume-unchanged", "-z", "--stdin"}, marked).status());
  RETURN_IF_ERROR(git_.Run({"add", "--all"}).status());
  ASSIGN_OR_RETURN(const std::string tree, git_.Run({"write-tree"}));
  const std::optional<std::string> head = git_.FindCommit("HEAD");
  v1::Revision revision;
  if (head && git_.Run({"rev-parse", *head + "^{tree}"}).value_or("") == tree) {
    revision.set_kind(v1::Revision::KIND_COMMIT);
    revision.set_id(*head);
    return revision;
  }
  RETURN_IF_ERROR(RequireLfsFilterIfUsed(git_));
  std::vector<std::string> commit = {"commit-tree", "--no-gpg-sign", "-m", "Uncommitted work",
                                     tree};
  if (head) commit.insert(commit.end(), {"-p", *head});
  revision.set_kind(v1::Revision::KIND_WORKING_TREE);
  ASSIGN_OR_RETURN(*revision.mutable_id(), git_.Run(commit));
  return revision;
}

absl::StatusOr<std::optional<v1::Revision>> Checkout::Find(const std::string& name) const {
  v1::Revision revision;
  if (name == kWorkingTree) {
    const absl::StatusOr<v1::Revision> snapshot = Snapshot();
    if (!snapshot.ok())
      return BadInput(
          "cannot read the working tree; mend what git says, or list it in .gitignore: ",
          snapshot.status().message());
    revision = *snapshot;
  } else if (const std::optional<std::string> commit = git_.FindCommit(name)) {
    revision.set_kind(v1::Revision::KIND_COMMIT);
    revision.set_id(*commit);
    revision.set_tagged(git_.HasTag(name));
  } else {
    return std::optional<v1::Revision>();
  }
  revision.set_name(name);
  return std::optional(revision);
}

absl::StatusOr<std::vector<git::Submodule>> Checkout::PresentSubmodules(
    const std::string& commit) const {
  ASSIGN_OR_RETURN(std::vector<git::Submodule> submodules, git::SubmodulesOf(git_, commit));
  const fs::path root =
      submodules.empty() ? "" : git_.Run({"rev-parse", "--show-toplevel"}).value_or("");
  for (git::Submodule& submodule : submodules) submodule.path = (root / submodule.path).string();
  std::erase_if(submodules, [&](const git::Submodule& submodule) {
    return root.empty() || !fs::exists(fs::path(submodule.path) / ".git") ||
           !git::Git(submodule.path).FindCommit(submodule.commit);
  });
  return submodules;
}

absl::Status Checkout::RequireCleanSubmodules() const {
  ASSIGN_OR_RETURN(const std::string status,
                   git_.Run({"status", "--porcelain=v2", "--ignore-submodules=untracked"}));
  for (const std::string& line : git::Lines(status)) {
    // "1 XY SCMU", five more fields and the path. S marks a submodule, and M changes within it.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(' ', 8));
    if (fields[0] != "1" || fields[2][0] != 'S' || fields[2][2] != 'M') continue;
    return BadInput("the submodule ", text::Quoted(fields.back()),
                    " has uncommitted changes, which would not be measured; ",
                    "commit them there, which is enough");
  }
  return absl::OkStatus();
}

absl::Status Checkout::DescribeRefs(v1::Push& push) const {
  ASSIGN_OR_RETURN(
      const std::string refs,
      git_.Run({"for-each-ref", "--sort=-creatordate", absl::StrCat("--count=", kMostRefs),
                "--format=%(refname) %(objectname) %(*objectname)", "refs/heads", "refs/tags"}));
  for (const std::string& line : git::Lines(refs)) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (text::ValidUtf8(line) != line) continue;
    (*push.mutable_refs())[words.front()] = words.back();
    if (words.size() > 2) (*push.mutable_tags())[words.front()] = words[1];
  }
  if (const std::optional<std::string> head = git_.FindCommit("HEAD")) {
    push.add_commits(*head);
    const std::string branch = git_.Run({"symbolic-ref", "--quiet", "HEAD"}).value_or("");
    push.set_head(push.refs().contains(branch) ? branch : *head);
  }
  return absl::OkStatus();
}

// One a line. Only those of the commits' own history, since any other would bring its commits
// along.
absl::StatusOr<std::string> Checkout::TagsToSend(const v1::Mirror& mirror,
                                                 const v1::Push& push) const {
  std::set<std::string> lacking;
  for (const auto& [ref, tag] : push.tags()) lacking.insert(tag);
  for (const std::string& tag : mirror.tags()) lacking.erase(tag);
  std::string tags;
  if (lacking.empty()) return tags;
  std::vector<std::string> arguments = {"for-each-ref", "--format=%(objectname)", "refs/tags"};
  for (const std::string& commit : push.commits()) arguments.push_back("--merged=" + commit);
  ASSIGN_OR_RETURN(const std::string merged, git_.Run(arguments));
  for (const std::string& tag : git::Lines(merged)) {
    if (lacking.contains(tag)) absl::StrAppend(&tags, tag, "\n");
  }
  return tags;
}

absl::StatusOr<fs::path> Checkout::Pack(const v1::Mirror& mirror, bool with_history,
                                        v1::Push& push) const {
  for (const std::string& commit :
       git::Lines(system::ReadFile(shallow_file_, system::kMiB).value_or(""))) {
    push.add_shallow(commit);
  }
  std::string wanted;
  if (with_history) {
    ASSIGN_OR_RETURN(wanted, TagsToSend(mirror, push));
  } else {
    push.mutable_shallow()->MergeFrom(push.commits());
    if (text::ValidUtf8(objects_.string()) == objects_) push.set_borrowed(objects_.string());
  }
  for (const std::string& commit : push.commits()) {
    if (!with_history) absl::StrAppend(&wanted, "--shallow ", commit, "\n");
    absl::StrAppend(&wanted, commit, "\n");
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> shared,
                   git_.ExistingObjects({mirror.commits().begin(), mirror.commits().end()}));
  for (const std::string& commit : shared) absl::StrAppend(&wanted, "^", commit, "\n");
  const std::string stem = (scratch_.path() / "push").string();
  ASSIGN_OR_RETURN(const std::string name, git_.RunOnText({"pack-objects", "--revs", "--non-empty",
                                                           "--quiet", "--delta-base-offset", stem},
                                                          wanted));
  if (git::Lines(name).size() > 1) {
    return BadInput("git split the commits into several packs; unset pack.packSizeLimit");
  }
  return name.empty() ? fs::path() : fs::path(absl::StrCat(stem, "-", name, ".pack"));
}

}  // namespace perflab::cli
