#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "controller/dispatch/agent_link.h"
#include "controller/dispatch/assignment.h"
#include "controller/registry/machines.h"
#include "controller/scheduler/scheduler.h"

namespace perflab::controller {

// Carries out the scheduler's decisions. Each change is on disk before the scheduler, an agent or a
// client learns of it. Safe to share between threads.
class Dispatcher {
 public:
  Dispatcher(Store& store, Machines& machines, Launches& launches, SchedulerLimits limits);

  // Takes up the jobs that were open when the controller last stopped. Must be called first.
  absl::Status Recover();

  // Numbers, stores and queues a run and its jobs. Returns its id.
  absl::StatusOr<uint64_t> Enqueue(v1::Run run);

  absl::Status Cancel(uint64_t run, const std::string& caller);

  // Makes `link` the way to this machine, and closes any earlier one.
  absl::Status Connect(uint64_t machine, const v1::Hello& hello, std::shared_ptr<AgentLink> link);
  void Disconnect(uint64_t machine, const std::shared_ptr<AgentLink>& link);

  // Renews the machine's lease.
  void Heard(uint64_t machine);

  // Stores a report, unless it is a repeat or of no lease of this machine. After success the
  // report may be acknowledged.
  absl::Status Receive(uint64_t machine, const v1::Report& report, std::string collected);

  // Acts on time that has passed. To be called every second or so.
  absl::Status Tick();

  // Fills in what the machine is doing.
  void Describe(v1::Machine& machine) const;

  // Waits, for `timeout` at most, until the count of changes to jobs is not `seen`. Returns it.
  uint64_t WaitForChange(uint64_t seen, absl::Duration timeout) const;

 private:
  // The rest need `mutex_`.
  absl::Status Commit(std::span<const v1::Job> jobs, Batch batch);
  absl::Status StartNext(uint64_t machine);
  absl::Status TakeAway(const JobRef& held, const std::string& cause);
  absl::Status Apply(Assignment& assignment, const v1::Report& report, const Interpretation& found,
                     std::string collected);
  void SendStage(uint64_t machine, v1::Stage stage);
  void SendRelease(const v1::Job& job);

  Store& store_;
  Machines& machines_;
  Launches& launches_;
  const SchedulerLimits limits_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  uint64_t changes_ = 1;
  Scheduler scheduler_;
  std::map<uint64_t, std::shared_ptr<AgentLink>> links_;
};

}  // namespace perflab::controller
