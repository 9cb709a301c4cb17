// The dispatcher's exchange with agents: their connections, their reports, and what it sends them.

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/time/clock.h"
#include "common/system/log.h"
#include "controller/dispatch/dispatcher.h"
#include "controller/dispatch/job_logs.h"
#include "controller/planning/suite_plan.h"
#include "controller/scheduler/job_state.h"
#include "model/run_queries.h"

namespace perflab::controller {

absl::Status Dispatcher::Connect(uint64_t machine, const v1::Hello& hello,
                                 std::shared_ptr<AgentLink> link) {
  const std::lock_guard lock(mutex_);
  if (links_.contains(machine)) links_[machine]->Close();
  links_[machine] = std::move(link);
  scheduler_.SetStanding(machine, machines_.Get(machine).standing());
  scheduler_.SetOnline(machine, true, clock_());
  NoteChange();
  RETURN_IF_ERROR(InterruptTwoMachineJob(machine, "connected anew"));

  ASSIGN_OR_RETURN(const auto claimed, Assignment::Load(store_, machine, hello.lease()));
  if (claimed && claimed->IsCurrent()) {
    if (hello.stage() >= claimed->attempt.stage()) return absl::OkStatus();
    ASSIGN_OR_RETURN(v1::Stage missed, claimed->CurrentStage(store_));
    SendStage(machine, std::move(missed));
    return absl::OkStatus();
  }
  if (hello.has_lease()) links_[machine]->Release(hello.lease());
  if (const std::optional<JobRef> held = scheduler_.HeldBy(machine)) {
    RETURN_IF_ERROR(RevokeLease(*held, "the agent came back without the job"));
  }
  return StartNext(machine);
}

void Dispatcher::Disconnect(uint64_t machine, const std::shared_ptr<AgentLink>& link) {
  const std::lock_guard lock(mutex_);
  link->Close();
  const auto found = links_.find(machine);
  if (found == links_.end() || found->second != link) return;
  links_.erase(found);
  scheduler_.SetOnline(machine, false, clock_());
  NoteChange();
  // Otherwise its lease runs out.
  InterruptTwoMachineJob(machine, "lost its connection").IgnoreError();
}

void Dispatcher::NoteContact(uint64_t machine) {
  const std::lock_guard lock(mutex_);
  scheduler_.NoteContact(machine, clock_());
}

absl::StatusOr<NextWork> Dispatcher::ChooseNextWork(uint64_t machine, const v1::Report& report) {
  if (report.stage_done() == 0) return NextWork();
  ASSIGN_OR_RETURN(const auto held, Assignment::Load(store_, machine, report.lease()));
  if (!held || !held->IsCurrent() || report.stage_done() != held->attempt.stage())
    return NextWork();
  if (HasPacer(held->run, held->job)) return paced_.After(*held);
  ASSIGN_OR_RETURN(std::optional<v1::Stretch> extra_rounds,
                   held->AskForExtraRounds(extra_rounds_rule_, launches_));
  return NextWork{.extra_rounds = std::move(extra_rounds)};
}

absl::Status Dispatcher::Receive(uint64_t machine, const v1::Report& report,
                                 std::string collected) {
  // Read before taking the lock, since a large result takes seconds.
  Interpretation found;
  RETURN_IF_ERROR(store_.CheckSpace());
  if (report.has_result()) {
    ASSIGN_OR_RETURN(const auto early, Assignment::Load(store_, machine, report.lease()));
    if (!early) return absl::OkStatus();
    absl::StatusOr<Interpretation> read =
        Interpret(early->run, early->job, report.result(), collected);
    if (!read.ok()) {
      system::Log("dropped a report of ", early->job.machine(), ": ", read.status().message());
      return absl::OkStatus();
    }
    found = *std::move(read);
  }
  ASSIGN_OR_RETURN(const NextWork next_work, ChooseNextWork(machine, report));
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(auto assignment, Assignment::Load(store_, machine, report.lease()));
  if (!assignment || report.sequence() <= assignment->attempt.last_sequence()) {
    return absl::OkStatus();
  }
  return ApplyReport(*assignment, report, found, std::move(collected), next_work);
}

absl::Status Dispatcher::ApplyReport(Assignment& assignment, const v1::Report& report,
                                     const Interpretation& found, std::string collected,
                                     const NextWork& next_work) {
  const bool current = assignment.IsCurrent();
  v1::Job& job = assignment.job;
  Batch batch;
  AppendLog(report, found, batch);
  if (!report.phase().empty()) job.mutable_progress()->set_phase(report.phase());
  if (report.has_result()) {
    RETURN_IF_ERROR(
        assignment.Record(store_, report.result(), found, std::move(collected), launches_, batch));
  }
  if (report.result().has_conditions())
    NoteConditions(job.machine_id(), report.result().conditions());
  std::optional<v1::Stage> next;
  if (current && report.stage_done() == assignment.attempt.stage()) {
    ASSIGN_OR_RETURN(next, assignment.Advance(store_, next_work, batch));
  }
  if (current && !report.fault().empty())
    InterruptJob(job, report.fault(), limits_.attempts, absl::Now());
  assignment.attempt.set_last_sequence(report.sequence());
  assignment.Put(batch);
  // A late report is kept, but has no say in the job.
  if (!current) {
    RETURN_IF_ERROR(store_.Write(std::move(batch)));
    if (model::HasEnded(job.state())) on_results_(job);
    return absl::OkStatus();
  }

  const bool changes_state = next || job.state() != v1::STATE_RUNNING;
  RETURN_IF_ERROR(Commit(job, std::move(batch), /*sync=*/changes_state || !report.more()));
  if (next) SendStage(job.machine_id(), *std::move(next));
  if (job.state() == v1::STATE_RUNNING) return absl::OkStatus();
  SendRelease(job);
  return job.load_machine_id() == 0 ? StartNext(job.machine_id()) : StartAll();
}

void Dispatcher::SendStage(uint64_t machine, v1::Stage stage) {
  v1::ControllerMessage message;
  *message.mutable_stage() = std::move(stage);
  if (links_.contains(machine)) links_[machine]->Send(std::move(message));
}

void Dispatcher::SendRelease(const v1::Job& job) {
  for (const uint64_t machine : {job.machine_id(), job.load_machine_id()}) {
    if (links_.contains(machine)) links_[machine]->Release(LeaseOf(job));
  }
}

v1::Lease Dispatcher::LeaseOf(const v1::Job& job) const {
  v1::Lease lease;
  lease.set_job_id(job.id());
  lease.set_attempt(job.attempt());
  lease.set_epoch(epoch_);
  return lease;
}

}  // namespace perflab::controller
