#include "agent/machine/platform.h"

namespace perflab::agent {

// Windows wants a user's password for this, so there never is a JobUser.
absl::StatusOr<JobUser> FindJobUser(const std::string& /*name*/) {
  return BadInput("on Windows, jobs run as the agent's own user");
}

absl::Status ChangeOwner(const JobUser& user, const std::filesystem::path& /*tree*/) {
  return FindJobUser(user.name).status();
}

bool IsOwnedBy(const JobUser& /*user*/, const std::filesystem::path& /*path*/) { return false; }

}  // namespace perflab::agent
