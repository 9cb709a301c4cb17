#include "controller/dispatch/dispatcher.h"

#include "absl/time/clock.h"
#include "common/results/runs.h"
#include "common/results/time.h"
#include "common/system/log.h"
#include "controller/dispatch/logs.h"
#include "controller/scheduler/job_state.h"
#include "controller/scheduler/suite_plan.h"
#include "controller/store/records.h"

namespace perflab::controller {
namespace {

// Leases go by a clock that nobody can set.
absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

v1::Lease LeaseOf(const v1::Job& job) {
  v1::Lease lease;
  lease.set_job_id(job.id());
  lease.set_attempt(job.attempt());
  return lease;
}

absl::StatusOr<v1::Job> LoadJob(const Store& store, const JobRef& ref) {
  return store.Get<v1::Job>(Key(Table::kJob, ref.run, ref.job));
}

}  // namespace

Dispatcher::Dispatcher(Store& store, Machines& machines, Launches& launches, SchedulerLimits limits)
    : store_(store),
      machines_(machines),
      launches_(launches),
      limits_(limits),
      scheduler_(limits, SteadyNow()) {}

absl::Status Dispatcher::Recover() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto open, store_.All<v1::OpenJob>(Key(Table::kOpenJob)));
  for (const v1::OpenJob& one : open) {
    ASSIGN_OR_RETURN(const v1::Job job,
                     LoadJob(store_, {.run = one.run_id(), .job = one.job_id()}));
    scheduler_.Apply(job);
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Dispatcher::Enqueue(v1::Run run) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("run"));
  run.set_id(id);
  *run.mutable_create_time() = results::ToProto(absl::Now());
  std::vector<v1::Job> jobs(run.jobs().begin(), run.jobs().end());
  for (v1::Job& job : jobs) {
    ASSIGN_OR_RETURN(const uint64_t job_id, store_.NextId("job"));
    job.set_id(job_id);
    job.set_run_id(id);
  }
  Batch batch;
  RETURN_IF_ERROR(PutNewRun(store_, std::move(run), batch));
  RETURN_IF_ERROR(Commit(jobs, std::move(batch)));
  // The run stands from here on. A job that cannot be started now is started by Tick.
  for (const v1::Job& job : jobs) StartNext(job.machine_id()).IgnoreError();
  return id;
}

absl::Status Dispatcher::Cancel(uint64_t run, const std::string& caller) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const v1::Run stored, LoadRunWithJobs(store_, run));
  std::vector<v1::Job> jobs;
  for (const v1::Job& job : stored.jobs()) {
    if (results::HasEnded(job.state())) continue;
    End(jobs.emplace_back(job), v1::STATE_CANCELLED, "cancelled by " + caller, absl::Now());
  }
  RETURN_IF_ERROR(Commit(jobs, {}));
  for (const v1::Job& job : jobs) {
    SendRelease(job);
    RETURN_IF_ERROR(StartNext(job.machine_id()));
  }
  return absl::OkStatus();
}

absl::Status Dispatcher::Connect(uint64_t machine, const v1::Hello& hello,
                                 std::shared_ptr<AgentLink> link) {
  const std::lock_guard lock(mutex_);
  if (links_.contains(machine)) links_[machine]->Close();
  links_[machine] = std::move(link);
  scheduler_.SetOnline(machine, true, SteadyNow());

  ASSIGN_OR_RETURN(const auto claimed, Assignment::Load(store_, machine, hello.lease()));
  if (claimed && claimed->IsCurrent()) {
    if (hello.stage() >= claimed->attempt.stage()) return absl::OkStatus();
    ASSIGN_OR_RETURN(v1::Stage missed, claimed->CurrentStage(store_));
    SendStage(machine, std::move(missed));
    return absl::OkStatus();
  }
  if (hello.has_lease()) links_[machine]->Release(hello.lease());
  if (const std::optional<JobRef> held = scheduler_.HeldBy(machine)) {
    RETURN_IF_ERROR(TakeAway(*held, "the agent came back without the job"));
  }
  return StartNext(machine);
}

void Dispatcher::Disconnect(uint64_t machine, const std::shared_ptr<AgentLink>& link) {
  const std::lock_guard lock(mutex_);
  link->Close();
  const auto found = links_.find(machine);
  if (found == links_.end() || found->second != link) return;
  links_.erase(found);
  scheduler_.SetOnline(machine, false, SteadyNow());
}

void Dispatcher::Heard(uint64_t machine) {
  const std::lock_guard lock(mutex_);
  scheduler_.Heard(machine, SteadyNow());
}

absl::Status Dispatcher::Receive(uint64_t machine, const v1::Report& report,
                                 std::string collected) {
  // Read before taking the lock, since a large result takes seconds.
  Interpretation found;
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
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(auto assignment, Assignment::Load(store_, machine, report.lease()));
  if (!assignment || report.sequence() <= assignment->attempt.last_sequence()) {
    return absl::OkStatus();
  }
  return Apply(*assignment, report, found, std::move(collected));
}

absl::Status Dispatcher::Apply(Assignment& assignment, const v1::Report& report,
                               const Interpretation& found, std::string collected) {
  const bool current = assignment.IsCurrent();
  v1::Job& job = assignment.job;
  Batch batch;
  AppendLog(report, found, batch);
  if (!report.phase().empty()) job.mutable_progress()->set_phase(report.phase());
  if (report.has_result()) {
    RETURN_IF_ERROR(
        assignment.Record(report.result(), found, std::move(collected), launches_, batch));
  }
  std::optional<v1::Stage> next;
  if (current && report.stage_done() == assignment.attempt.stage()) {
    ASSIGN_OR_RETURN(next, assignment.Advance(store_));
  }
  assignment.attempt.set_last_sequence(report.sequence());
  assignment.Put(batch);
  // A late report is kept, but has no say in the job.
  if (!current) return Commit({}, std::move(batch));

  RETURN_IF_ERROR(Commit({&job, 1}, std::move(batch)));
  if (next) SendStage(job.machine_id(), *std::move(next));
  if (!results::HasEnded(job.state())) return absl::OkStatus();
  SendRelease(job);
  return StartNext(job.machine_id());
}

absl::Status Dispatcher::Tick() {
  const std::lock_guard lock(mutex_);
  for (const JobRef& held : scheduler_.ExpiredLeases(SteadyNow())) {
    RETURN_IF_ERROR(
        TakeAway(held, "the machine was silent for " + absl::FormatDuration(limits_.lease)));
  }
  for (const JobRef& stranded : scheduler_.Stranded(SteadyNow())) {
    ASSIGN_OR_RETURN(v1::Job job, LoadJob(store_, stranded));
    End(job, v1::STATE_FAILED,
        absl::StrCat("the machine has been offline for over ",
                     absl::FormatDuration(limits_.offline),
                     "; start its agent, or leave it out with --on"),
        absl::Now());
    RETURN_IF_ERROR(Commit({&job, 1}, {}));
  }
  for (const auto& [machine, link] : links_) RETURN_IF_ERROR(StartNext(machine));
  return absl::OkStatus();
}

void Dispatcher::Describe(v1::Machine& machine) const {
  const std::lock_guard lock(mutex_);
  const std::optional<JobRef> held = scheduler_.HeldBy(machine.id());
  if (held) machine.set_run_id(held->run);
  machine.set_queued_jobs(static_cast<uint32_t>(scheduler_.QueuedFor(machine.id())));
  if (links_.contains(machine.id())) {
    machine.set_state(held ? v1::Machine::STATE_BUSY : v1::Machine::STATE_IDLE);
    *machine.mutable_last_seen() = results::ToProto(absl::Now());
  } else {
    machine.set_state(machine.enrolled() ? v1::Machine::STATE_OFFLINE
                                         : v1::Machine::STATE_IMPORTED);
  }
}

uint64_t Dispatcher::WaitForChange(uint64_t seen, absl::Duration timeout) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, absl::ToChronoMilliseconds(timeout), [&] { return changes_ != seen; });
  return changes_;
}

absl::Status Dispatcher::Commit(std::span<const v1::Job> jobs, Batch batch) {
  for (const v1::Job& job : jobs) PutJob(job, batch);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  for (const v1::Job& job : jobs) scheduler_.Apply(job);
  ++changes_;
  changed_.notify_all();
  return absl::OkStatus();
}

absl::Status Dispatcher::StartNext(uint64_t machine) {
  const std::optional<JobRef> next = scheduler_.NextFor(machine);
  if (!next) return absl::OkStatus();
  Assignment assignment;
  ASSIGN_OR_RETURN(assignment.run, LoadRun(store_, next->run));
  ASSIGN_OR_RETURN(assignment.job, LoadJob(store_, *next));
  SetFacts(assignment.run, machines_.Get(machine).facts(), assignment.job);
  StartAttempt(assignment.job, absl::Now());
  assignment.lease = LeaseOf(assignment.job);
  assignment.attempt.set_machine_id(machine);
  assignment.attempt.set_run_id(next->run);
  assignment.attempt.set_stage(1);
  ASSIGN_OR_RETURN(v1::Stage stage, assignment.CurrentStage(store_));
  Batch batch;
  assignment.Put(batch);
  RETURN_IF_ERROR(Commit({&assignment.job, 1}, std::move(batch)));
  scheduler_.Heard(machine, SteadyNow());
  SendStage(machine, std::move(stage));
  return absl::OkStatus();
}

absl::Status Dispatcher::TakeAway(const JobRef& held, const std::string& cause) {
  ASSIGN_OR_RETURN(v1::Job job, LoadJob(store_, held));
  system::Log("job ", job.id(), " on ", job.machine(), " was interrupted: ", cause);
  Interrupt(job, cause, absl::Now());
  RETURN_IF_ERROR(Commit({&job, 1}, {}));
  SendRelease(job);
  return absl::OkStatus();
}

void Dispatcher::SendStage(uint64_t machine, v1::Stage stage) {
  v1::ControllerMessage message;
  *message.mutable_stage() = std::move(stage);
  if (links_.contains(machine)) links_[machine]->Send(std::move(message));
}

void Dispatcher::SendRelease(const v1::Job& job) {
  if (links_.contains(job.machine_id())) links_[job.machine_id()]->Release(LeaseOf(job));
}

}  // namespace perflab::controller
