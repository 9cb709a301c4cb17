#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "agent/inbox.h"
#include "agent/machine/conditions.h"
#include "agent/outbox.h"
#include "agent/tasks/task_runner.h"
#include "agent/worker/host_lock.h"
#include "agent/worker/reporter.h"
#include "agent/worker/worker_options.h"
#include "agent/workspaces/build_cache.h"

namespace perflab::agent {

// Runs the stages of one attempt at a job: builds, setup, and rounds of launches. For one thread.
class JobRunner {
 public:
  // What it is given by reference must outlive it.
  JobRunner(v1::Lease lease, const WorkerOptions& options, BuildCache& cache,
            const HostLock& host_lock, Inbox& inbox, Outbox& outbox);

  const v1::Lease& lease() const { return lease_; }

  // True once the controller has taken the job away, or the agent is stopping.
  bool Abandoned() const { return !inbox_.Holds(lease_); }

  // Reports each step, and may leave the host's lock held. An error is the machine's fault, and
  // ends the attempt.
  absl::Status RunStage(const v1::Stage& stage);

  // `ended` is what RunStage returned.
  void ReportStageEnd(const v1::Stage& stage, const absl::Status& ended);

 private:
  using Steps = std::span<const v1::Step* const>;

  absl::Status RunRound(Steps steps);
  absl::Status RunRoundAtOnce(Steps steps);
  absl::Status AcquireHostLock(system::FileLock::Mode mode);
  void WaitUntilUndisturbed(absl::Duration longest) const;

  // Logs the step's title, and gives the context to run it in.
  absl::StatusOr<TaskContext> BeginStep(const v1::Step& step);
  absl::StatusOr<TaskOutcome> Build(const v1::Step& step, const TaskContext& context);
  absl::StatusOr<TaskOutcome> RunUnmeasuredStep(const v1::Step& step);
  absl::StatusOr<TaskOutcome> RunMeasuredStep(const v1::Step& step, const TaskContext& context);
  absl::StatusOr<TaskOutcome> Launch(const v1::Step& step);

  // Leaves as an error only what is the machine's fault.
  absl::StatusOr<TaskOutcome> AttributeFailure(absl::StatusOr<TaskOutcome> outcome) const;
  void ReportResult(const v1::Step& step, TaskOutcome outcome);

  const v1::Lease lease_;
  const WorkerOptions& options_;
  BuildCache& cache_;
  const HostLock& host_lock_;
  Inbox& inbox_;
  Outbox& outbox_;
  Reporter reporter_;
  RepeatBudget repeat_budget_;
  std::set<std::string> failed_groups_;  // Of the present stage.
};

}  // namespace perflab::agent
