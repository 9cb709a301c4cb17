#include "controller/revisions/submodule_commits.h"

#include <deque>
#include "absl/strings/match.h"
#include "common/git/submodules.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::controller {
namespace {

constexpr int kMostSubmodules = 2000;

bool IsOnThisHost(absl::string_view url) {
  const size_t colon = url.find(':');
  return colon == absl::string_view::npos || colon > url.find('/') ||
         absl::StartsWithIgnoreCase(url, "file:");
}

absl::Status FetchSubmodule(const git::Submodule& submodule, const std::string& owner_url,
                            const Mirror::Logins& logins, Mirror& mirror) {
  if (mirror.Find(submodule.commit)) return mirror.Keep(submodule.commit);
  // A commit's author must not be able to read the controller's other repositories.
  const bool may_be_local = !owner_url.empty() && IsOnThisHost(owner_url);
  if (IsOnThisHost(submodule.url) && !may_be_local) {
    return BadInput(
        "the controller cannot reach it; run `git submodule update --init --recursive` first");
  }
  return mirror.FetchOne(submodule.url, submodule.commit, logins).status();
}

}  // namespace

absl::Status AddSubmodules(const std::string& commit, const std::string& url,
                           const Mirror::Logins& logins, Mirror& mirror, v1::Run& run) {
  if (std::ranges::count(run.submodules(), commit, &v1::Submodule::owner) > 0)
    return absl::OkStatus();
  for (std::deque<git::Submodule> owners = {{.commit = commit, .url = url}}; !owners.empty();
       owners.pop_front()) {
    const git::Submodule owner = owners.front();
    ASSIGN_OR_RETURN(std::vector<git::Submodule> submodules,
                     git::SubmodulesOf(mirror.git(), owner.commit));
    for (git::Submodule& submodule : submodules) {
      if (run.submodules_size() == kMostSubmodules)
        return BadInput("a run has at most ", kMostSubmodules, " submodules");
      submodule.path = std::filesystem::path(owner.path) / submodule.path;
      submodule.url = git::SubmoduleUrl(owner.url, submodule.url);
      if (const absl::Status fetched = FetchSubmodule(submodule, owner.url, logins, mirror);
          !fetched.ok()) {
        return BadInput(
            "submodule ", text::Quoted(submodule.path), ": ", fetched.message(),
            "\nTo do without submodules, put submodules = false at the top of perflab.toml.");
      }
      v1::Submodule& added = *run.add_submodules();
      added.set_owner(commit);
      added.set_path(text::ValidUtf8(submodule.path));
      added.set_commit(submodule.commit);
      owners.push_back(submodule);
    }
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
