#include "controller/dispatch/dispatcher.h"

#include "absl/time/clock.h"
#include "common/protocol/capabilities.h"
#include "model/run_queries.h"
#include "common/protocol/time.h"
#include "common/system/log.h"
#include "controller/dispatch/job_logs.h"
#include "controller/scheduler/job_state.h"
#include "controller/planning/machine_requirements.h"
#include "controller/planning/suite_plan.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"

namespace perflab::controller {
namespace {

absl::StatusOr<v1::Job> LoadJob(const Store& store, const JobRef& ref) {
  return store.Get<v1::Job>(Key(Table::kJob, ref.run, ref.job));
}

std::string WhyOverdue(Overdue::Cause cause, const v1::Job& job, const SchedulerLimits& limits) {
  if (cause == Overdue::Cause::kRetired) return "the machine was retired";
  if (cause == Overdue::Cause::kNoLoadMachine)
    return "every machine that matches load_on is offline or retired; start an agent there";
  if (cause == Overdue::Cause::kExpired) {
    return absl::StrCat("it waited in the queue for over ",
                        absl::FormatDuration(results::FromProto(job.queue_timeout())),
                        "; see `perflab machines`, or raise --queue-timeout");
  }
  return absl::StrCat("the machine has been offline for over ",
                      absl::FormatDuration(limits.offline),
                      "; start its agent, or leave it out with --on");
}

}  // namespace

Dispatcher::Dispatcher(Store& store, MachineRegistry& machines, LaunchStore& launches, SchedulerLimits limits,
                       std::function<absl::Time()> clock)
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
  *run.mutable_create_time() = results::ToProto(absl::Now());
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
    absl::StrAppend(&detail, " ", results::ShortName(arm));
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), run.submitter(), "run.submit", detail));
  Committed(jobs);
  // The run stands from here on. A job that cannot be started now is started by Tick.
  StartAll().IgnoreError();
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
  if (jobs.empty()) return absl::OkStatus();
  Batch batch;
  for (const v1::Job& job : jobs) PutJob(job, batch);
  RETURN_IF_ERROR(
      WriteAudited(store_, std::move(batch), caller, "run.cancel", absl::StrCat("run ", run)));
  Committed(jobs);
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

absl::Status Dispatcher::Connect(uint64_t machine, const v1::Hello& hello,
                                 std::shared_ptr<AgentLink> link) {
  const std::lock_guard lock(mutex_);
  if (links_.contains(machine)) links_[machine]->Close();
  links_[machine] = std::move(link);
  scheduler_.SetStanding(machine, machines_.Get(machine).standing());
  scheduler_.SetOnline(machine, true, clock_());
  NoteChange();
  RETURN_IF_ERROR(EndSharedJob(machine, "connected anew"));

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
  scheduler_.SetOnline(machine, false, clock_());
  NoteChange();
  // Otherwise its lease runs out.
  EndSharedJob(machine, "lost its connection").IgnoreError();
}

void Dispatcher::Heard(uint64_t machine) {
  const std::lock_guard lock(mutex_);
  scheduler_.Heard(machine, clock_());
}

absl::StatusOr<Further> Dispatcher::WhatFollows(uint64_t machine, const v1::Report& report) {
  if (report.stage_done() == 0) return Further();
  ASSIGN_OR_RETURN(const auto held, Assignment::Load(store_, machine, report.lease()));
  if (!held || !held->IsCurrent() || report.stage_done() != held->attempt.stage()) return Further();
  if (HasPacer(held->run, held->job)) return paced_.After(*held);
  ASSIGN_OR_RETURN(std::optional<v1::Stretch> stretch, held->Consult(referee_, launches_));
  return Further{.stretch = std::move(stretch)};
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
  ASSIGN_OR_RETURN(const Further further, WhatFollows(machine, report));
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(auto assignment, Assignment::Load(store_, machine, report.lease()));
  if (!assignment || report.sequence() <= assignment->attempt.last_sequence()) {
    return absl::OkStatus();
  }
  return Apply(*assignment, report, found, std::move(collected), further);
}

absl::Status Dispatcher::Apply(Assignment& assignment, const v1::Report& report,
                               const Interpretation& found, std::string collected,
                               const Further& further) {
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
    ASSIGN_OR_RETURN(next, assignment.Advance(store_, further, batch));
  }
  if (current && !report.fault().empty())
    Interrupt(job, report.fault(), limits_.attempts, absl::Now());
  assignment.attempt.set_last_sequence(report.sequence());
  assignment.Put(batch);
  // A late report is kept, but has no say in the job.
  if (!current) {
    RETURN_IF_ERROR(store_.Write(std::move(batch)));
    if (results::HasEnded(job.state())) on_results_(job);
    return absl::OkStatus();
  }

  const bool changes_state = next || job.state() != v1::STATE_RUNNING;
  RETURN_IF_ERROR(Commit(job, std::move(batch), /*sync=*/changes_state || !report.more()));
  if (next) SendStage(job.machine_id(), *std::move(next));
  if (job.state() == v1::STATE_RUNNING) return absl::OkStatus();
  SendRelease(job);
  return job.load_machine_id() == 0 ? StartNext(job.machine_id()) : StartAll();
}

absl::Status Dispatcher::Tick() {
  const std::lock_guard lock(mutex_);
  if (!store_.CheckSpace().ok()) scheduler_.ForgiveSilence(clock_());
  for (const JobRef& held : scheduler_.ExpiredLeases(clock_())) {
    RETURN_IF_ERROR(
        TakeAway(held, "the machine was silent for " + absl::FormatDuration(limits_.lease)));
  }
  for (const Overdue& overdue : scheduler_.OverdueJobs(clock_())) {
    ASSIGN_OR_RETURN(v1::Job job, LoadJob(store_, overdue.job));
    End(job, v1::STATE_FAILED, WhyOverdue(overdue.cause, job, limits_), absl::Now());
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
    job.set_machine_offline(!results::HasEnded(job.state()) && !is_connected(job.machine_id()) &&
                            !(any_of_pool && std::ranges::any_of(job.pool(), is_connected)));
    const Forecast forecast = scheduler_.ForecastOf(job.id(), clock_());
    job.set_queue_place(forecast.place);
    if (forecast.wait)
      *job.mutable_queue_wait() = results::ToProto(absl::Ceil(*forecast.wait, absl::Seconds(1)));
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
  Committed({&job, 1});
  if (!results::HasEnded(job.state())) return absl::OkStatus();
  // The job stands, whatever becomes of this.
  if (const absl::Status judged = JudgeMachines(job.run_id()); !judged.ok())
    system::Log(judged.message());
  return absl::OkStatus();
}

void Dispatcher::Committed(std::span<const v1::Job> jobs) {
  for (const v1::Job& job : jobs) {
    const bool was_held = scheduler_.HeldBy(job.machine_id()) == JobRef{job.run_id(), job.id()};
    if (was_held && job.state() != v1::STATE_RUNNING) {
      ++attempts_ended_[job.state()];
      paced_.Forget(job.id());
      ended_.notify_all();
    }
    scheduler_.Apply(job, clock_());
    if (results::HasEnded(job.state())) on_results_(job);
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
      scheduler_.TakersOf(next->job, idle, clock_()).value_or(Takers{idle});
  Assignment assignment;
  ASSIGN_OR_RETURN(assignment.run, LoadRun(store_, next->run));
  ASSIGN_OR_RETURN(assignment.job, LoadJob(store_, *next));
  const v1::Machine taker = machines_.Get(machine);
  assignment.job.set_machine_id(machine);
  assignment.job.set_machine(taker.name());
  SetFacts(assignment.run, taker.facts(), assignment.job);
  // The agent may have been replaced since the job was queued.
  std::string why = Shortfall(assignment.run, assignment.job, taker);
  if (load_machine != 0) {
    const v1::Machine maker = machines_.Get(load_machine);
    assignment.job.set_load_machine_id(load_machine);
    assignment.job.set_load_machine(maker.name());
    scheduler_.Heard(load_machine, clock_());
    if (why.empty()) why = LoadShortfall(assignment.run, maker);
  }
  if (!why.empty()) {
    End(assignment.job, v1::STATE_SKIPPED, why, absl::Now());
    return Commit(assignment.job);
  }
  *assignment.attempt.mutable_facts() = assignment.job.facts();
  assignment.job.set_paced(paced_.enabled() && !results::Lacks(taker, results::kPacingCapability));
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
  scheduler_.Heard(machine, clock_());
  SendStage(machine, std::move(stage));
  return absl::OkStatus();
}

absl::Status Dispatcher::TakeAway(const JobRef& held, const std::string& cause) {
  ASSIGN_OR_RETURN(v1::Job job, LoadJob(store_, held));
  system::LogEvent(
      absl::StrCat("job ", job.id(), " on ", job.machine(), " was interrupted: ", cause),
      {{"action", "job.interrupt"}, {"job", absl::StrCat(job.id())}, {"machine", job.machine()}});
  Interrupt(job, cause, limits_.attempts, absl::Now());
  RETURN_IF_ERROR(Commit(job));
  SendRelease(job);
  return absl::OkStatus();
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
