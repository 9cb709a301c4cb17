// The dispatcher's queue: it takes in runs, starts their jobs, and ends those that are cancelled or
// overdue.

#include "controller/dispatch/dispatcher.h"

#include "absl/time/clock.h"
#include "common/protocol/capabilities.h"
#include "common/protocol/time.h"
#include "common/system/log.h"
#include "controller/planning/machine_requirements.h"
#include "controller/planning/suite_plan.h"
#include "controller/scheduler/job_state.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

absl::StatusOr<v1::Job> LoadJob(const Store& store, const JobRef& ref) {
  return store.Get<v1::Job>(Key(Table::kJob, ref.run, ref.job));
}

std::string WhyOverdue(OverdueJob::Cause cause, const v1::Job& job, const SchedulerLimits& limits) {
  if (cause == OverdueJob::Cause::kRetired) return "the machine was retired";
  if (cause == OverdueJob::Cause::kNoLoadMachine)
    return "every machine that matches load_on is offline or retired; start an agent there";
  if (cause == OverdueJob::Cause::kExpired) {
    return absl::StrCat("it waited in the queue for over ",
                        absl::FormatDuration(protocol::FromProto(job.queue_timeout())),
                        "; see `perflab machines`, or raise --queue-timeout");
  }
  return absl::StrCat("the machine has been offline for over ",
                      absl::FormatDuration(limits.offline),
                      "; start its agent, or leave it out with --on");
}

}  // namespace

Dispatcher::Dispatcher(Store& store, MachineRegistry& machines, LaunchStore& launches,
                       SchedulerLimits limits, std::function<absl::Time()> clock)
    : store_(store),
      machines_(machines),
      launches_(launches),
      limits_(limits),
      clock_(std::move(clock)),
      scheduler_(limits, clock_()) {}

absl::Status Dispatcher::Recover() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(epoch_, store_.Counter(kEpoch));
  for (const v1::Machine& machine : machines_.All())
    scheduler_.SetStanding(machine.id(), machine.standing());
  ASSIGN_OR_RETURN(const auto open, store_.All<v1::OpenJob>(Key(Table::kOpenJob)));
  for (const v1::OpenJob& one : open) {
    ASSIGN_OR_RETURN(const v1::Job job,
                     LoadJob(store_, {.run = one.run_id(), .job = one.job_id()}));
    scheduler_.Apply(job, clock_());
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Dispatcher::Enqueue(v1::Run run, const std::string& digest) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto earlier,
                   FindSubmission(store_, run.request(), run.submitter(), digest));
  if (earlier) return *earlier;
  ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("run"));
  run.set_id(id);
  *run.mutable_create_time() = protocol::ToProto(absl::Now());
  std::vector<v1::Job> jobs(run.jobs().begin(), run.jobs().end());
  for (v1::Job& job : jobs) {
    ASSIGN_OR_RETURN(const uint64_t job_id, store_.NextId("job"));
    job.set_id(job_id);
    job.set_run_id(id);
  }
  Batch batch;
  RETURN_IF_ERROR(PutNewRun(store_, run, digest, batch));
  for (const v1::Job& job : jobs) PutJob(job, batch);
  std::string detail = absl::StrCat("run ", id, " of ", run.request().config().project(), ":");
  for (const v1::Arm& arm : run.request().arms())
    absl::StrAppend(&detail, " ", model::ShortName(arm));
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), run.submitter(), "run.submit", detail));
  AfterCommit(jobs);
  // The run is stored. A job that cannot be started now is started by Tick.
  StartAll().IgnoreError();
  return id;
}

absl::Status Dispatcher::Cancel(uint64_t run, const std::string& caller) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const v1::Run stored, LoadRunWithJobs(store_, run));
  std::vector<v1::Job> jobs;
  for (const v1::Job& job : stored.jobs()) {
    if (model::HasEnded(job.state())) continue;
    EndJob(jobs.emplace_back(job), v1::STATE_CANCELLED, "cancelled by " + caller, absl::Now());
  }
  if (jobs.empty()) return absl::OkStatus();
  Batch batch;
  for (const v1::Job& job : jobs) PutJob(job, batch);
  RETURN_IF_ERROR(
      WriteAudited(store_, std::move(batch), caller, "run.cancel", absl::StrCat("run ", run)));
  AfterCommit(jobs);
  for (const v1::Job& job : jobs) SendRelease(job);
  return StartAll();
}

absl::Status Dispatcher::WhileIdle(const std::string& project,
                                   const std::function<absl::Status()>& work) {
  const std::lock_guard lock(mutex_);
  if (!scheduler_.HasOpenJobs(project)) return work();
  return BadInput(project,
                  " has unfinished runs; wait for them, or stop them with `perflab cancel`");
}

absl::Status Dispatcher::Tick() {
  const std::lock_guard lock(mutex_);
  if (!store_.CheckSpace().ok()) scheduler_.ResetSilence(clock_());
  for (const JobRef& held : scheduler_.ExpiredLeases(clock_())) {
    RETURN_IF_ERROR(
        RevokeLease(held, "the machine was silent for " + absl::FormatDuration(limits_.lease)));
  }
  for (const OverdueJob& overdue : scheduler_.OverdueJobs(clock_())) {
    ASSIGN_OR_RETURN(v1::Job job, LoadJob(store_, overdue.job));
    EndJob(job, v1::STATE_FAILED, WhyOverdue(overdue.cause, job, limits_), absl::Now());
    RETURN_IF_ERROR(Commit(job));
  }
  RETURN_IF_ERROR(EndTimedStandings());
  return StartAll();
}

absl::Status Dispatcher::StartAll() {
  for (const auto& [machine, link] : links_) RETURN_IF_ERROR(StartNext(machine));
  return absl::OkStatus();
}

void Dispatcher::Describe(v1::Run& run) const {
  const std::lock_guard lock(mutex_);
  for (v1::Job& job : *run.mutable_jobs()) {
    paced_.Describe(job);
    const auto is_connected = [&](uint64_t machine) { return links_.contains(machine); };
    const bool any_of_pool = job.state() == v1::STATE_QUEUED && job.spread() == v1::SPREAD_ANY;
    job.set_machine_offline(!model::HasEnded(job.state()) && !is_connected(job.machine_id()) &&
                            !(any_of_pool && std::ranges::any_of(job.pool(), is_connected)));
    const QueueForecast forecast = scheduler_.ForecastOf(job.id(), clock_());
    job.set_queue_place(forecast.place);
    if (forecast.wait)
      *job.mutable_queue_wait() = protocol::ToProto(absl::Ceil(*forecast.wait, absl::Seconds(1)));
  }
}

uint64_t Dispatcher::WaitForChange(uint64_t seen, absl::Duration timeout) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, absl::ToChronoMilliseconds(timeout), [&] { return changes_ != seen; });
  return changes_;
}

void Dispatcher::WaitForEnd(absl::Duration timeout) const {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, absl::ToChronoMilliseconds(timeout));
}

absl::Status Dispatcher::Commit(const v1::Job& job, Batch batch, bool sync) {
  PutJob(job, batch);
  RETURN_IF_ERROR(sync ? store_.Write(std::move(batch)) : store_.WriteUnsynced(std::move(batch)));
  AfterCommit({&job, 1});
  if (!model::HasEnded(job.state())) return absl::OkStatus();
  // The job is stored, so a failure here is only logged.
  if (const absl::Status quarantined = QuarantineFailingMachines(job.run_id()); !quarantined.ok())
    system::Log(quarantined.message());
  return absl::OkStatus();
}

void Dispatcher::AfterCommit(std::span<const v1::Job> jobs) {
  for (const v1::Job& job : jobs) {
    const bool was_held = scheduler_.HeldBy(job.machine_id()) == JobRef{job.run_id(), job.id()};
    if (was_held && job.state() != v1::STATE_RUNNING) {
      ++attempts_ended_[job.state()];
      paced_.Forget(job.id());
      ended_.notify_all();
    }
    scheduler_.Apply(job, clock_());
    if (model::HasEnded(job.state())) on_results_(job);
  }
  NoteChange();
}

void Dispatcher::NoteChange() {
  ++changes_;
  changed_.notify_all();
}

absl::Status Dispatcher::StartNext(uint64_t idle) {
  const std::optional<JobRef> next = scheduler_.NextFor(idle, clock_());
  if (!next || !store_.CheckSpace().ok()) return absl::OkStatus();
  const auto [machine, load_machine] =
      scheduler_.MachinesToStart(next->job, idle, clock_()).value_or(JobMachines{idle});
  Assignment assignment;
  ASSIGN_OR_RETURN(assignment.run, LoadRun(store_, next->run));
  ASSIGN_OR_RETURN(assignment.job, LoadJob(store_, *next));
  const v1::Machine runner = machines_.Get(machine);
  assignment.job.set_machine_id(machine);
  assignment.job.set_machine(runner.name());
  SetFacts(assignment.run, runner.facts(), assignment.job);
  // The agent may have been replaced since the job was queued.
  std::string why = WhyUnableToRun(assignment.run, assignment.job, runner);
  if (load_machine != 0) {
    const v1::Machine load_maker = machines_.Get(load_machine);
    assignment.job.set_load_machine_id(load_machine);
    assignment.job.set_load_machine(load_maker.name());
    scheduler_.NoteContact(load_machine, clock_());
    if (why.empty()) why = WhyUnableToMakeLoad(assignment.run, load_maker);
  }
  if (!why.empty()) {
    EndJob(assignment.job, v1::STATE_SKIPPED, why, absl::Now());
    return Commit(assignment.job);
  }
  *assignment.attempt.mutable_facts() = assignment.job.facts();
  assignment.job.set_paced(paced_.enabled() &&
                           !protocol::Lacks(runner, protocol::kPacingCapability));
  assignment.attempt.set_paced(assignment.job.paced());
  StartAttempt(assignment.job, absl::Now());
  assignment.lease = LeaseOf(assignment.job);
  assignment.attempt.set_machine_id(machine);
  assignment.attempt.set_run_id(next->run);
  assignment.attempt.set_stage(1);
  ASSIGN_OR_RETURN(v1::Stage stage, assignment.CurrentStage(store_));
  Batch batch;
  assignment.Put(batch);
  RETURN_IF_ERROR(Commit(assignment.job, std::move(batch)));
  scheduler_.NoteContact(machine, clock_());
  SendStage(machine, std::move(stage));
  return absl::OkStatus();
}

absl::Status Dispatcher::RevokeLease(const JobRef& held, const std::string& cause) {
  ASSIGN_OR_RETURN(v1::Job job, LoadJob(store_, held));
  system::LogEvent(
      absl::StrCat("job ", job.id(), " on ", job.machine(), " was interrupted: ", cause),
      {{"action", "job.interrupt"}, {"job", absl::StrCat(job.id())}, {"machine", job.machine()}});
  InterruptJob(job, cause, limits_.attempts, absl::Now());
  RETURN_IF_ERROR(Commit(job));
  SendRelease(job);
  return absl::OkStatus();
}

}  // namespace perflab::controller
