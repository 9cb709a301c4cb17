#include "common/system/file_lock.h"

#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::system {

absl::StatusOr<FileLock> FileLock::Open(const std::filesystem::path& path) {
  Descriptor file = Descriptor::Open(path, OpenMode::kLock);
  if (!file.valid()) return Failure("cannot open the lock ", path.string(), ": ", ErrnoText());
  // Found out now, since a lock that cannot work would later pass for one that is always held.
  // SMB says EACCES of one that is held.
  if (!file.TryLock(/*shared=*/false) && errno != EWOULDBLOCK && errno != EACCES) {
    const std::string cause = errno == EBADF ? "this user may not write it" : ErrnoText();
    return Failure("cannot lock ", path.string(), ": ", cause,
                   "; it must be on a local disk, or writable on a network's that has locks");
  }
  file.Unlock();
  return FileLock(std::move(file));
}

absl::StatusOr<FileLock> ClaimDataFolder(const std::filesystem::path& folder,
                                         absl::Duration timeout) {
  RETURN_IF_ERROR(MakeFolder(folder));
  std::error_code ignored;
  if (std::filesystem::is_empty(folder, ignored)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
    RETURN_IF_ERROR(WriteFile(folder / ".gitignore", "*\n"));
  }
  ASSIGN_OR_RETURN(FileLock lock, FileLock::Open(folder / "perflab.lock"));
  const absl::Time deadline = absl::Now() + timeout;
  while (!lock.TryLock(FileLock::Mode::kExclusive)) {
    if (absl::Now() >= deadline) {
      return BadInput(folder.string(),
                      " is in use by another process; stop it, or give another --data");
    }
    absl::SleepFor(absl::Milliseconds(10));
  }
  return lock;
}

}  // namespace perflab::system
