#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>
#include "agent/machine/platform.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::agent {

absl::StatusOr<JobUser> FindJobUser(const std::string& name) {
  const passwd* user = getpwnam(name.c_str());
  if (user == nullptr)
    return BadInput("there is no user ", text::Quoted(name), "; make one with useradd");
  if (geteuid() != 0 || user->pw_uid == 0) {
    return BadInput("to run jobs as another user, the agent must be root and that user must not");
  }
  return JobUser{.name = name, .home = user->pw_dir, .user = user->pw_uid, .group = user->pw_gid};
}

absl::Status ChangeOwner(const JobUser& user, const std::filesystem::path& tree) {
  std::vector<std::filesystem::path> paths(std::filesystem::recursive_directory_iterator(tree), {});
  // The top last, so that the user cannot get in while this walks it.
  paths.push_back(tree);
  for (const std::filesystem::path& path : paths) {
    if (lchown(path.c_str(), user.user, user.group) != 0) {
      return Failure("cannot give ", path.string(), " to ", user.name, ": ", system::ErrnoText());
    }
  }
  return absl::OkStatus();
}

bool IsOwnedBy(const JobUser& user, const std::filesystem::path& path) {
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 && !S_ISLNK(status.st_mode) &&
         status.st_uid == user.user;
}

}  // namespace perflab::agent
