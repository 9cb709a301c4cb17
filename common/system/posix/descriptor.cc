#include "common/system/descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace perflab::system {
namespace {

int FlagsOf(Opening opening) {
  switch (opening) {
    case Opening::kNew:
      return O_WRONLY | O_CREAT | O_EXCL;
    case Opening::kOverwrite:
      return O_WRONLY | O_CREAT | O_TRUNC;
    case Opening::kLog:
      return O_RDWR | O_CREAT | O_TRUNC | O_APPEND;
    case Opening::kLock:
      return O_RDONLY | O_NOFOLLOW;
    case Opening::kRead:
      break;
  }
  return O_RDONLY;
}

mode_t ModeOf(Access access) {
  if (access == Access::kEveryone) return 0644;
  return access == Access::kOwnerOnly ? 0600 : 0700;
}

}  // namespace

Descriptor Descriptor::Open(const std::filesystem::path& path, Opening opening, Access access) {
  const int flags = FlagsOf(opening) | O_CLOEXEC;
  Descriptor file(open(path.c_str(), flags, ModeOf(access)));
  // In a shared folder, O_CREAT is refused on another user's file even if it exists.
  if (file.valid() || opening != Opening::kLock) return file;
  file = Descriptor(open(path.c_str(), flags | O_CREAT, ModeOf(access)));
  if (file.valid()) fchmod(file.get(), ModeOf(access));
  return file;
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
