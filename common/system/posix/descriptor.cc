#include "common/system/descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace perflab::system {
namespace {

int FlagsOf(OpenMode mode) {
  switch (mode) {
    case OpenMode::kNew:
      return O_WRONLY | O_CREAT | O_EXCL;
    case OpenMode::kOverwrite:
      return O_WRONLY | O_CREAT | O_TRUNC;
    case OpenMode::kLog:
      return O_RDWR | O_CREAT | O_TRUNC | O_APPEND;
    case OpenMode::kLock:
      // NFS gives an exclusive lock only on a file that is open for writing.
      return O_RDWR | O_NOFOLLOW;
    case OpenMode::kRead:
      break;
  }
  return O_RDONLY;
}

mode_t PermissionsOf(Access access) {
  if (access == Access::kEveryone) return 0644;
  return access == Access::kOwnerOnly ? 0600 : 0700;
}

Descriptor OpenLock(const std::filesystem::path& path, int flags) {
  // It holds no data, and each user who takes it must be able to open it for writing.
  constexpr mode_t kMode = 0666;
  // Not O_CREAT alone, which a shared folder refuses on another user's file.
  Descriptor file(open(path.c_str(), flags | O_CREAT | O_EXCL, kMode));
  if (file.valid()) fchmod(file.get(), kMode);
  if (file.valid() || errno != EEXIST) return file;
  file = Descriptor(open(path.c_str(), flags));
  if (file.valid()) return file;
  // Another user's file, or a read-only mount. On a local disk, reading is enough.
  return Descriptor(open(path.c_str(), (flags & ~O_ACCMODE) | O_RDONLY));
}

}  // namespace

Descriptor Descriptor::Open(const std::filesystem::path& path, OpenMode mode, Access access) {
  const int flags = FlagsOf(mode) | O_CLOEXEC;
  if (mode == OpenMode::kLock) return OpenLock(path, flags);
  return Descriptor(open(path.c_str(), flags, PermissionsOf(access)));
}

void Descriptor::Close() {
  if (valid()) close(std::exchange(number_, -1));
}

bool Descriptor::WriteAll(absl::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool Descriptor::Sync() const {
#ifdef __APPLE__
  // Its fsync stops at the drive's cache. Some file systems offer no more.
  if (fcntl(number_, F_FULLFSYNC) == 0) return true;
#endif
  return fsync(number_) == 0;
}

int64_t Descriptor::Read(std::span<char> into) const {
  while (true) {
    const ssize_t count = read(number_, into.data(), into.size());
    if (count >= 0 || errno != EINTR) return count;
  }
}

int64_t Descriptor::ReadAt(uint64_t offset, std::span<char> into) const {
  return pread(number_, into.data(), into.size(), static_cast<off_t>(offset));
}

uint64_t Descriptor::Size() const {
  struct stat info = {};
  return fstat(number_, &info) == 0 ? static_cast<uint64_t>(info.st_size) : 0;
}

bool Descriptor::TryLock(bool shared) const {
  return flock(number_, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

void Descriptor::Unlock() const { flock(number_, LOCK_UN); }

}  // namespace perflab::system
