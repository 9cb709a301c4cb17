#include "controller/revisions/remote_names.h"

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"

namespace perflab::controller {
namespace {

constexpr absl::string_view kOriginPrefix = "origin/";

// What the clone and its origin have under one name.
struct RemoteHeads {
  std::optional<std::string> clone;
  std::optional<std::string> origin;
  bool origin_failed = false;
};

RemoteHeads AskRemotes(const std::string& name, const v1::Repository& repository,
                       const Mirror::Logins& logins, Mirror& mirror) {
  constexpr int kClone = 0;  // Indexes into the remotes.
  constexpr int kOrigin = 1;
  const auto ask = [&](int remote, absl::string_view ref) -> std::optional<std::string> {
    const auto head = mirror.FetchOne(repository.remotes(remote), std::string(ref), logins);
    return head.ok() ? std::optional(*head) : std::nullopt;
  };
  RemoteHeads heads;
  if (!repository.remotes().empty() && !absl::StartsWith(name, kOriginPrefix))
    heads.clone = ask(kClone, name);
  // The origin's HEAD is another branch than the one that is checked out.
  if (repository.remotes_size() > kOrigin && !(name == "HEAD" && heads.clone)) {
    heads.origin = ask(kOrigin, absl::StripPrefix(name, kOriginPrefix));
    heads.origin_failed = !heads.origin;
  }
  return heads;
}

// The newest commit that `name` stands for. Empty if it stands for none.
absl::StatusOr<std::string> NewestCommitNamed(const std::string& name, const Mirror::Logins& logins,
                                              Mirror& mirror, v1::Run& run) {
  const v1::Repository& repository = run.request().config().repository();
  const std::optional<v1::Revision> known = mirror.Find(name);
  if (known && (known->tagged() || absl::StartsWithIgnoreCase(known->id(), name)))
    return known->id();
  if (known && repository.remotes().empty()) {
    run.add_warnings(absl::StrCat(text::Quoted(name), " is as it was last sent to the lab, by a ",
                                  "client too old to say where its newer commits are"));
    return known->id();
  }
  const auto [clone, origin, origin_failed] = AskRemotes(name, repository, logins, mirror);
  if (!clone && !origin) {
    if (!known) return "";
    return BadInput("the lab cannot see where ", text::Quoted(name), " is now, in the clone or at ",
                    "its origin; give a hash (it was last sent ", model::ShortId(known->id()),
                    "), or store a login with `perflab secret set --url`");
  }
  if (origin_failed) {
    run.add_warnings(absl::StrCat(text::Quoted(name), " is as the clone has it; the origin lacks ",
                                  "it, or cannot be reached without `perflab secret set --url`"));
  }
  const bool clone_leads = clone && (!origin || mirror.Precedes(*origin, *clone));
  std::string newest = (clone_leads ? clone : origin).value_or("");
  // So that what is measured there enters the branch's history, and nothing leaves it.
  if (known && mirror.Precedes(known->id(), newest))
    RETURN_IF_ERROR(mirror.MoveBranch(name, newest));
  return newest;
}

}  // namespace

absl::Status LookUpNames(const Mirror::Logins& logins, Mirror& mirror, v1::Run& run) {
  // Each once, so that "main~1" and "main" are neighbours whatever is pushed meanwhile.
  std::map<std::string, std::string> commits;
  for (v1::Arm& arm : *run.mutable_request()->mutable_arms()) {
    if (!arm.revision().id().empty()) continue;
    const std::string& name = arm.revision().name();
    const std::string start = name.substr(0, name.find_first_of("~^"));
    if (!commits.contains(start)) {
      ASSIGN_OR_RETURN(commits[start], NewestCommitNamed(start, logins, mirror, run));
    }
    if (commits[start].empty()) continue;
    if (const auto commit = mirror.Find(commits[start] + name.substr(start.size()))) {
      arm.mutable_revision()->set_tagged(mirror.git().HasTag(name));
      arm.mutable_revision()->set_id(commit->id());
    }
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
