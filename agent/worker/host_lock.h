#pragma once

#include <filesystem>
#include <functional>

#include "absl/status/statusor.h"
#include "common/system/file_lock.h"

namespace perflab::agent {

// Keeps the agents of one host from disturbing each other: builds share it, a round has it alone.
class HostLock {
 public:
  // $PERFLAB_HOST_LOCK, else one path for every user of the host.
  static std::filesystem::path DefaultPath();

  static absl::StatusOr<HostLock> Open(const std::filesystem::path& path);

  // Releases any hold, then waits its turn. False if `give_up` returned true first.
  bool Acquire(system::FileLock::Mode mode, const std::function<bool()>& give_up) const;

  void Release() const { lock_.Unlock(); }

 private:
  HostLock(system::FileLock lock, system::FileLock queue_lock)
      : lock_(std::move(lock)), queue_lock_(std::move(queue_lock)) {}

  system::FileLock lock_;
  // Held while waiting, so that the holder cannot release and at once take the lock again.
  system::FileLock queue_lock_;
};

}  // namespace perflab::agent
