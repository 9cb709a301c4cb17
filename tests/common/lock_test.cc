// NFS is simulated: this program's flock does what flock(2) says that Linux's NFS client does.
#include "common/system/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/testing.h"

namespace {

enum class Disk : uint8_t { kLocal, kNfs, kWithoutLocks };
Disk simulated_disk = Disk::kLocal;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int flock(int file, int operation) noexcept {
  if (simulated_disk == Disk::kLocal) return static_cast<int>(syscall(SYS_flock, file, operation));
  if (simulated_disk == Disk::kWithoutLocks) {
    errno = ENOLCK;
    return -1;
  }
  struct flock whole = {.l_type = F_UNLCK};
  if ((operation & LOCK_SH) != 0) whole.l_type = F_RDLCK;
  if ((operation & LOCK_EX) != 0) whole.l_type = F_WRLCK;
  return fcntl(file, F_OFD_SETLK, &whole);
}

namespace perflab::system {
namespace {

using test::ErrorOf;
using test::Must;
using testing::HasSubstr;

class Lock : public testing::Test {
 protected:
  Lock() { std::filesystem::permissions(folder.path(), std::filesystem::perms::all); }
  ~Lock() override { simulated_disk = Disk::kLocal; }

  // As another user if this is root, whom no permission binds.
  absl::StatusOr<FileLock> OpenUnprivileged() const {
    constexpr uid_t kNobody = 65534;
    const uid_t own = geteuid();
    EXPECT_EQ(seteuid(own == 0 ? kNobody : own), 0);
    absl::StatusOr<FileLock> lock = FileLock::Open(folder / "lock");
    EXPECT_EQ(seteuid(own), 0);
    return lock;
  }

  void MakeReadOnlyLock() const {
    using Permissions = std::filesystem::perms;
    std::filesystem::permissions(folder.Write("lock", ""), Permissions::owner_read |
                                                               Permissions::group_read |
                                                               Permissions::others_read);
  }

  test::Scratch folder;
};

TEST_F(Lock, ADataFolderOnNfsIsClaimedOnce) {
  simulated_disk = Disk::kNfs;
  const FileLock claim = Must(ClaimDataFolder(folder / "data"));
  EXPECT_THAT(ErrorOf(ClaimDataFolder(folder / "data")), HasSubstr("in use by another process"));
}

TEST_F(Lock, UsersTakeTurnsOnNfs) {
  simulated_disk = Disk::kNfs;
  const FileLock first = Must(FileLock::Open(folder / "lock"));
  ASSERT_TRUE(first.TryLock(FileLock::Mode::kShared));
  const FileLock second = Must(OpenUnprivileged());
  EXPECT_FALSE(second.TryLock(FileLock::Mode::kExclusive));
  first.Unlock();
  EXPECT_TRUE(second.TryLock(FileLock::Mode::kExclusive));
  EXPECT_FALSE(first.TryLock(FileLock::Mode::kShared));
}

TEST_F(Lock, AFileThatMayOnlyBeReadServesOnALocalDisk) {
  MakeReadOnlyLock();
  const FileLock first = Must(OpenUnprivileged());
  EXPECT_TRUE(first.TryLock(FileLock::Mode::kExclusive));
  EXPECT_FALSE(Must(OpenUnprivileged()).TryLock(FileLock::Mode::kShared));
}

TEST_F(Lock, OneThatCannotWorkIsAnErrorAndNotAWait) {
  MakeReadOnlyLock();
  simulated_disk = Disk::kNfs;
  EXPECT_THAT(ErrorOf(OpenUnprivileged()), HasSubstr("lock: this user may not write it"));
  simulated_disk = Disk::kWithoutLocks;
  EXPECT_THAT(ErrorOf(ClaimDataFolder(folder / "data")), HasSubstr(ErrnoText(ENOLCK)));
}

TEST_F(Lock, ALinkInItsPlaceIsRefused) {
  std::filesystem::create_symlink(folder.Write("other", ""), folder / "lock");
  EXPECT_THAT(ErrorOf(FileLock::Open(folder / "lock")), HasSubstr("cannot open the lock"));
}

}  // namespace
}  // namespace perflab::system
