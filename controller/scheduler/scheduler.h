#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>
#include "absl/time/time.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

struct JobRef {
  uint64_t run = 0;
  uint64_t job = 0;

  bool operator==(const JobRef&) const = default;
};

struct SchedulerLimits {
  // A job is taken from a machine that has been silent for this long.
  absl::Duration lease = absl::Minutes(5);
  // A queued job fails once all its machines have been offline for this long.
  absl::Duration offline = absl::Minutes(10);
  // The pause after a fault of the lab. It doubles with each further one, up to 16 times.
  absl::Duration backoff = absl::Seconds(2);
  // A job fails after this many faults in a row with nothing measured between them.
  uint32_t attempts = 3;
};

// Where a queued job stands.
struct QueueForecast {
  uint32_t place = 0;
  std::optional<absl::Duration> wait;
};

// The machines that a job starts on.
struct JobMachines {
  uint64_t machine = 0;
  uint64_t load_machine = 0;  // 0 if it needs none.

  bool operator==(const JobMachines&) const = default;
};

// A queued job that will not be waited for any longer.
struct OverdueJob {
  enum class Cause : uint8_t { kExpired, kOffline, kRetired, kNoLoadMachine };

  JobRef job;
  Cause cause;
};

// True if a machine of this standing takes that person's jobs.
bool AcceptsJobsFrom(const v1::Standing& standing, const std::string& submitter);

// Which job each machine holds and which it gets next, one at a time: the most urgent, then that of
// the project which has lately had the least machine time, then the oldest. So that nothing
// starves, a machine that has passed over its oldest job four times takes that one.
//
// A job that needs a load machine takes both machines in one step, so none is ever held while
// another is waited for. Its own machine stays idle for a load machine that is only busy.
//
// A state machine with no I/O and no clock of its own; `now` may start anywhere but never goes
// back. Not for sharing between threads.
class Scheduler {
 public:
  // Every machine counts as heard from at `now`, since none could reach a controller that was down.
  Scheduler(SchedulerLimits limits, absl::Time now) : limits_(limits), started_(now) {}

  // Takes in a job's new state.
  void Apply(const v1::Job& job, absl::Time now);

  void SetOnline(uint64_t machine, bool online, absl::Time now);
  void SetStanding(uint64_t machine, const v1::Standing& standing);
  void NoteContact(uint64_t machine, absl::Time now);

  // For while the controller takes no reports: no machine is to blame for its silence until now.
  void ResetSilence(absl::Time now);

  // The job to start on a machine, if it is online and idle. It may be to make that job's load.
  std::optional<JobRef> NextFor(uint64_t machine, absl::Time now) const;
  // Where a queued job would start now, if it took this idle machine.
  std::optional<JobMachines> MachinesToStart(uint64_t job, uint64_t machine, absl::Time now) const;
  bool NeedsTwoMachines(uint64_t job) const { return !jobs_.at(job).job.load_pool().empty(); }
  std::optional<JobRef> HeldBy(uint64_t machine) const;
  size_t QueuedFor(uint64_t machine) const;
  bool HasOpenJobs(const std::string& project) const;
  bool HasOpenJobs(uint64_t run) const;

  // A queued job's place and wait, on the machine where it stands best, if nothing else arrives.
  QueueForecast ForecastOf(uint64_t id, absl::Time now) const;

  std::vector<JobRef> ExpiredLeases(absl::Time now) const;
  std::vector<OverdueJob> OverdueJobs(absl::Time now) const;

 private:
  struct OpenJob {
    absl::Time expiry() const;

    v1::Job job;
    absl::Time since;  // Of its present state.
  };

  struct MachineState {
    bool online = false;
    v1::Standing standing;
    std::optional<absl::Time> last_contact;
    std::optional<uint64_t> held;
    std::set<uint64_t> queued;  // By job id, which is also by age.
    int times_passed_over = 0;
  };

  struct ProjectUsage {
    double seconds = 0;  // Of machine time, decaying, as of `time`.
    absl::Time time;
    std::optional<absl::Duration> usual_job;
    size_t open = 0;
    int64_t running = 0;
    absl::Duration starts;  // The sum of the running jobs' starts, since 1970.
  };

  // The least goes first.
  struct Rank {
    v1::Priority priority;
    double project_seconds;  // Of machine time that its project has lately had.
    uint64_t job;

    auto operator<=>(const Rank&) const = default;
  };

  void Remove(const OpenJob& open, bool succeeded, absl::Time now);
  bool MayStart(const MachineState& state, uint64_t id, absl::Time now) const;
  void Hold(uint64_t machine, uint64_t id, absl::Time now);
  std::vector<JobMachines> PairsWith(uint64_t machine, uint64_t id, absl::Time now) const;
  bool IsWorthWaitingFor(uint64_t machine, uint64_t id, absl::Time now) const;
  bool IsWaitingForOlderJob(uint64_t machine, uint64_t id, absl::Time now) const;
  bool IsUnavailable(const MachineState& state, absl::Time now) const;
  Rank RankOf(uint64_t id, absl::Time now) const;
  std::optional<absl::Duration> TimeLeft(uint64_t id, absl::Time now) const;
  JobRef RefOf(uint64_t job) const;
  const MachineState& StateOf(uint64_t machine) const;
  absl::Duration Silence(const MachineState& state, absl::Time now) const;

  SchedulerLimits limits_;
  absl::Time started_;
  std::unordered_map<uint64_t, OpenJob> jobs_;
  std::map<uint64_t, size_t> open_by_run_;
  std::set<std::pair<absl::Time, uint64_t>> expiries_;  // Of the queued jobs.
  std::map<uint64_t, MachineState> machines_;
  std::map<std::string, ProjectUsage> usage_by_project_;
};

}  // namespace perflab::controller
