#include "common/system/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::system {

absl::StatusOr<FileLock> FileLock::Open(const std::filesystem::path& path) {
  // In a shared folder, O_CREAT is refused on another user's file even if it exists.
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW;
  Descriptor file(open(path.c_str(), kFlags));
  if (!file.valid()) {
    file = Descriptor(open(path.c_str(), kFlags | O_CREAT, 0644));
    if (!file.valid()) return Failure("cannot open the lock ", path.string(), ": ", ErrnoText());
    fchmod(file.get(), 0644);
  }
  return FileLock(std::move(file));
}

bool FileLock::TryLock(Mode mode) const {
  return flock(file_.get(), (mode == Mode::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

void FileLock::Unlock() const { flock(file_.get(), LOCK_UN); }

absl::StatusOr<FileLock> ClaimDataFolder(const std::filesystem::path& folder) {
  RETURN_IF_ERROR(MakeFolder(folder));
  std::error_code ignored;
  if (std::filesystem::is_empty(folder, ignored)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
    RETURN_IF_ERROR(WriteFile(folder / ".gitignore", "*\n"));
  }
  ASSIGN_OR_RETURN(FileLock lock, FileLock::Open(folder / "perflab.lock"));
  if (!lock.TryLock(FileLock::Mode::kExclusive)) {
    return BadInput(folder.string(),
                    " is in use by another process; stop it, or give another --data");
  }
  return lock;
}

}  // namespace perflab::system
