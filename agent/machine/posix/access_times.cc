#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include "agent/machine/platform.h"

namespace perflab::agent {

// Even with relatime, a read moves an access time that is older than the last write.
bool ClearAccessTime(const std::filesystem::path& file) {
  const std::array<timespec, 2> times = {timespec{}, timespec{.tv_nsec = UTIME_OMIT}};
  return utimensat(AT_FDCWD, file.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) == 0;
}

bool WasRead(const std::filesystem::path& file) {
  struct stat status = {};
  return lstat(file.c_str(), &status) != 0 || status.st_atime != 0;
}

}  // namespace perflab::agent
