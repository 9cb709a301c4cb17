#pragma once

#include <chrono>

#include "common/system/process.h"
#include "common/system/windows/api.h"

namespace perflab::system {

// A process in a job object, which kills all that it holds once its handle closes.
struct Job {
  // `processors` has a bit for each that the job may use, or is 0 for any.
  static absl::StatusOr<Job> Start(const SpawnOptions& spawn, uintptr_t processors = 0);

  // The exit status. Empty if the process still runs after `timeout`.
  std::optional<DWORD> Wait(absl::Duration timeout) const;

  Handle job;
  Handle process;
  std::chrono::steady_clock::time_point start;
};

}  // namespace perflab::system
