#include "agent/worker/host_lock.h"

#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/environment.h"

namespace perflab::agent {

std::filesystem::path HostLock::DefaultPath() {
  const std::string named = system::Environment("PERFLAB_HOST_LOCK");
  return named.empty() ? system::SharedFolder() / "perflab-host.lock"
                       : std::filesystem::path(named);
}

absl::StatusOr<HostLock> HostLock::Open(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(system::FileLock lock, system::FileLock::Open(path));
  ASSIGN_OR_RETURN(system::FileLock queue_lock, system::FileLock::Open(path.string() + ".queue"));
  return HostLock(std::move(lock), std::move(queue_lock));
}

bool HostLock::Acquire(system::FileLock::Mode mode, const std::function<bool()>& give_up) const {
  const auto await = [&](const system::FileLock& file, system::FileLock::Mode wanted) {
    while (!file.TryLock(wanted)) {
      if (give_up()) return false;
      absl::SleepFor(absl::Milliseconds(10));
    }
    return true;
  };
  Release();
  const bool acquired =
      await(queue_lock_, system::FileLock::Mode::kExclusive) && await(lock_, mode);
  queue_lock_.Unlock();
  return acquired;
}

}  // namespace perflab::agent
