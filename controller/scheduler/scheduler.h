#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/time/time.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

struct JobRef {
  uint64_t run = 0;
  uint64_t job = 0;
  uint32_t attempt = 0;

  bool operator==(const JobRef&) const = default;
};

struct SchedulerLimits {
  // A job is taken from a machine that has been silent for this long.
  absl::Duration lease = absl::Minutes(5);
  // A machine's queued jobs fail once it has been offline for this long.
  absl::Duration offline = absl::Minutes(10);
};

// Which job each machine holds and which it gets next: one at a time, oldest first.
// A state machine with no I/O and no clock of its own; `now` may start anywhere but never goes
// back. Not for sharing between threads.
class Scheduler {
 public:
  // Every machine counts as heard from at `now`, since none could reach a controller that was down.
  Scheduler(SchedulerLimits limits, absl::Time now) : limits_(limits), started_(now) {}

  // Takes in a job's new state.
  void Apply(const v1::Job& job);

  void SetOnline(uint64_t machine, bool online, absl::Time now);
  void Heard(uint64_t machine, absl::Time now);

  // The job to start on a machine, if it is online and idle.
  std::optional<JobRef> NextFor(uint64_t machine) const;
  std::optional<JobRef> HeldBy(uint64_t machine) const;
  size_t QueuedFor(uint64_t machine) const;

  std::vector<JobRef> ExpiredLeases(absl::Time now) const;

  // Queued jobs whose machine has been offline for too long.
  std::vector<JobRef> Stranded(absl::Time now) const;

 private:
  struct Lane {
    bool online = false;
    std::optional<absl::Time> heard;
    std::optional<JobRef> held;
    std::map<uint64_t, JobRef> queued;  // By job id, which is also by age.
  };

  const Lane& LaneOf(uint64_t machine) const;
  absl::Duration Silence(const Lane& lane, absl::Time now) const;

  SchedulerLimits limits_;
  absl::Time started_;
  std::map<uint64_t, Lane> lanes_;
};

}  // namespace perflab::controller
