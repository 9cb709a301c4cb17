#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include <functional>
#include "common/protocol/time.h"
#include "controller/dispatch/agent_link.h"
#include "controller/dispatch/paced_jobs.h"
#include "controller/registry/machine_registry.h"
#include "controller/scheduler/scheduler.h"

namespace perflab::controller {

// Carries out the scheduler's decisions. Each change of a job's state is on disk before the
// scheduler, an agent or a client learns of it. Safe to share between threads.
//
// The queue is in dispatcher.cc. The other dispatcher_*.cc files have the agents' streams, the
// machines' standing, and the relay of loads.
class Dispatcher {
 public:
  Dispatcher(Store& store, MachineRegistry& machines, LaunchStore& launches, SchedulerLimits limits,
             std::function<absl::Time()> clock = protocol::SteadyNow);

  // `listener` hears of each job that has ended, and again if a late result of it is stored. It
  // must not call the dispatcher. To be set before Recover.
  void OnResults(std::function<void(const v1::Job&)> listener) {
    on_results_ = std::move(listener);
  }

  // Without one, every job ends after its run's own rounds. To be set before agents connect.
  void SetExtraRoundsRule(model::ExtraRoundsRule extra_rounds_rule) {
    extra_rounds_rule_ = std::move(extra_rounds_rule);
  }

  // Without one, every agent measures as its commands say. To be set before agents connect.
  void SetPacer(model::PacerFactory new_pacer, NoiseCache noise) {
    paced_.Enable(std::move(new_pacer), std::move(noise));
  }
  const NoiseCache& noise() const { return paced_.noise(); }

  // Takes up the jobs that were open when the controller last stopped. Must be called first.
  absl::Status Recover();

  // Numbers, stores and queues a run and its jobs. Returns its id, or that of the run which the
  // same request has already made. `digest` is of the request as it was sent.
  absl::StatusOr<uint64_t> Enqueue(v1::Run run, const std::string& digest);

  absl::StatusOr<v1::Machine> UpdateMachine(const v1::UpdateMachineRequest& request,
                                            const std::string& actor);

  // Calls `work` while no report is being stored, unless the project has unfinished jobs.
  absl::Status WhileIdle(const std::string& project, const std::function<absl::Status()>& work);

  absl::Status Cancel(uint64_t run, const std::string& caller);

  // Makes `link` the way to this machine, and closes any earlier one.
  absl::Status Connect(uint64_t machine, const v1::Hello& hello, std::shared_ptr<AgentLink> link);
  void Disconnect(uint64_t machine, const std::shared_ptr<AgentLink>& link);

  // Renews the machine's lease.
  void NoteContact(uint64_t machine);

  // Stores a report, unless it is a repeat or of no lease of this machine. After success the
  // report may be acknowledged, unless more follow: then the store must be synced first.
  absl::Status Receive(uint64_t machine, const v1::Report& report, std::string collected);

  // Pass a job's load between its two machines. What is of no current lease is dropped.
  absl::Status RelayLoad(uint64_t machine, const v1::LoadRequest& request);
  absl::Status RelayLoad(uint64_t machine, const v1::LoadResult& result);

  // Acts on time that has passed. To be called every second or so.
  absl::Status Tick();

  // Fills in what the machine is doing.
  void Describe(v1::Machine& machine) const;

  // Fills in the queued jobs' places and waits, and the running ones' tallies.
  void Describe(v1::Run& run) const;

  // How many attempts have ended since the start, by the state that their job went on to.
  std::map<v1::State, uint64_t> AttemptsEnded() const;

  // Waits, for `timeout` at most, until the count of changes to jobs is not `seen`. Returns it.
  uint64_t WaitForChange(uint64_t seen, absl::Duration timeout) const;

  // Waits, for `timeout` at most, until some attempt ends.
  void WaitForEnd(absl::Duration timeout) const;

 private:
  absl::StatusOr<NextWork> ChooseNextWork(uint64_t machine, const v1::Report& report);

  // The rest need `mutex_`.
  absl::Status Commit(const v1::Job& job, Batch batch = {}, bool sync = true);
  void AfterCommit(std::span<const v1::Job> jobs);
  void NoteChange();
  void NoteConditions(uint64_t machine, const v1::Conditions& conditions);
  absl::Status QuarantineFailingMachines(uint64_t run_id);
  absl::StatusOr<v1::Machine> SetStanding(const v1::UpdateMachineRequest& request,
                                          const std::string& actor);
  absl::Status EndTimedStandings();
  absl::Status StartAll();
  absl::Status StartNext(uint64_t idle);
  absl::Status RevokeLease(const JobRef& held, const std::string& cause);
  // A load does not outlast a stream, so a job on two machines starts again if either loses its
  // own.
  absl::Status InterruptTwoMachineJob(uint64_t machine, const char* what_happened);
  absl::Status ApplyReport(Assignment& assignment, const v1::Report& report,
                           const Interpretation& found, std::string collected,
                           const NextWork& next_work);
  void SendStage(uint64_t machine, v1::Stage stage);
  void SendRelease(const v1::Job& job);
  v1::Lease LeaseOf(const v1::Job& job) const;

  Store& store_;
  MachineRegistry& machines_;
  LaunchStore& launches_;
  const SchedulerLimits limits_;
  const std::function<absl::Time()> clock_;
  model::ExtraRoundsRule extra_rounds_rule_;
  PacedJobs paced_{store_, launches_};
  std::function<void(const v1::Job&)> on_results_ = [](const v1::Job&) {};
  mutable std::mutex mutex_;
  uint64_t epoch_ = 0;
  mutable std::condition_variable changed_;
  mutable std::condition_variable ended_;
  uint64_t changes_ = 1;
  std::map<v1::State, uint64_t> attempts_ended_;
  struct RecentLaunches {
    v1::Conditions latest;
    std::deque<bool> disturbed;
  };
  std::map<uint64_t, RecentLaunches> recent_launches_;  // By machine.
  Scheduler scheduler_;
  std::map<uint64_t, std::shared_ptr<AgentLink>> links_;
};

}  // namespace perflab::controller
