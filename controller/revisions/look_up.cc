#include "controller/revisions/look_up.h"

#include <map>

#include "absl/strings/match.h"
#include "common/results/alerts.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::controller {
namespace {

// Each may take half a minute to fail.
constexpr int kMostRemotesAsked = 2;

// The newest commit that `name` stands for anywhere. Empty if it stands for none.
absl::StatusOr<std::string> NewestOf(const std::string& name, const v1::Repository& repository,
                                     const Mirror::Logins& logins, Mirror& mirror) {
  const std::optional<v1::Revision> known = mirror.Find(name);
  std::string newest = known ? known->id() : "";
  if (known && (known->tagged() || absl::StartsWithIgnoreCase(newest, name))) return newest;
  bool answered = false;
  for (int at = 0; at < std::min(repository.remotes_size(), kMostRemotesAsked); ++at) {
    const absl::StatusOr<std::string> head = mirror.FetchOne(repository.remotes(at), name, logins);
    answered = answered || head.ok();
    if (head.ok() && (newest.empty() || !mirror.Precedes(*head, newest))) newest = *head;
  }
  if (!known) return newest;
  if (!answered) {
    return BadInput("the lab cannot see where ", text::Quoted(name), " is now, since it reaches ",
                    "neither the clone nor its origin; give a hash (it was last sent ",
                    results::ShortId(newest), "), or make \"repository\" a URL that it can fetch");
  }
  // So that what is measured there enters the branch's history.
  RETURN_IF_ERROR(mirror.MoveBranch(name, newest));
  return newest;
}

}  // namespace

absl::Status LookUpNames(const Mirror::Logins& logins, Mirror& mirror, v1::RunRequest& request) {
  // Each once, so that "main~1" and "main" are neighbours whatever is pushed meanwhile.
  std::map<std::string, std::string> commits;
  for (v1::Arm& arm : *request.mutable_arms()) {
    if (!arm.revision().id().empty()) continue;
    const std::string& name = arm.revision().name();
    const std::string start = name.substr(0, name.find_first_of("~^"));
    if (!commits.contains(start)) {
      ASSIGN_OR_RETURN(commits[start],
                       NewestOf(start, request.config().repository(), logins, mirror));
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
