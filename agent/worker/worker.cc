#include "agent/worker/worker.h"

#include <future>

#include "absl/time/clock.h"
#include "agent/workspaces/file_tree.h"
#include "agent/worker/remote_load.h"
#include "agent/tasks/service_runner.h"
#include "agent/tasks/file_sizes.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

using LockMode = system::FileLock::Mode;

constexpr size_t kMostUnacknowledged = 256 * system::kMiB;
constexpr uint64_t kLeastFreeSpace = 64 * system::kMiB;
constexpr absl::Duration kRetryPause = absl::Milliseconds(250);
constexpr absl::Duration kLongestHostWait = absl::Hours(12);
constexpr absl::Duration kLongestQuietWait = absl::Seconds(2);

absl::Status CheckFreeSpace(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::space(folder, ignored).available >= kLeastFreeSpace) return absl::OkStatus();
  return Failure("the disk of ", folder.string(), " is full");
}

}  // namespace

Worker::Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox)
    : options_(std::move(options)),
      cache_(options_.builds),
      host_lock_(std::move(host_lock)),
      inbox_(inbox),
      outbox_(outbox) {}

void Worker::Run() {
  std::shared_ptr<void> awake;
  absl::Time worked = results::SteadyNow();
  while (!inbox_.closed()) {
    const std::optional<v1::Stage> stage = inbox_.Take();
    if (const std::optional<v1::LoadOrder> order = inbox_.loads().TakeOrder()) {
      if (awake == nullptr) awake = StayAwake();
      ServeLoadOrder(*order);
      worked = results::SteadyNow();
    }
    if (!stage) {
      if (!Abandoned() || outbox_.bytes() > 0 || inbox_.loads().IsReserved()) continue;
      awake.reset();
      cache_.ReleaseAll();
      if (results::SteadyNow() - worked > options_.longest_idle) return;
      continue;
    }
    if (awake == nullptr) awake = StayAwake();
    if (!reporter_ || !SameLease(lease_, stage->lease())) StartJob(stage->lease());
    const absl::Status ended = RunStage(*stage);
    host_lock_.Release();
    worked = results::SteadyNow();
    v1::Report report;
    ended.ok() ? report.set_stage_done(stage->number())
               : report.set_fault(text::ValidUtf8(ended.message()));
    Abandoned() ? reporter_->Flush() : reporter_->Send(report);
  }
}

void Worker::StartJob(const v1::Lease& lease) {
  lease_ = lease;
  reporter_.emplace(options_.reporting, lease, outbox_);
  repeat_budget_ = RepeatBudget();
  system::LogEvent(absl::StrCat("starting job ", lease_.job_id()),
                   {{"action", "job.start"}, {"job", absl::StrCat(lease_.job_id())}});
  TrimCache();
}

void Worker::TrimCache() {
  cache_.ReleaseAll();
  cache_.Trim(CheckFreeSpace(options_.data).ok() ? options_.cache : CacheLimits());
}

// It takes no host lock: the server's agent holds its own meanwhile, and may be on this host.
void Worker::ServeLoadOrder(const v1::LoadOrder& order) {
  if (!SameLease(std::exchange(load_lease_, order.request().lease()), order.request().lease()))
    TrimCache();
  const auto abandoned = [&] { return inbox_.closed() || !inbox_.loads().IsCurrentOrder(order.request()); };
  const TaskContext context{.data = options_.data,
                            .scratch = options_.data / "scratch",
                            .user = options_.user,
                            .cpus = options_.cpus,
                            .timed = true,
                            .abandoned = abandoned};
  v1::LoadResult made =
      RunLoadOrder(order, context, options_.controller_host, FetcherFor(load_lease_, abandoned), cache_);
  if (!abandoned()) inbox_.loads().Answer(std::move(made));
}

absl::Status Worker::RunStage(const v1::Stage& stage) {
  failed_groups_.clear();
  // First, so that no build takes over the folder of a later one. A build tells of its own error.
  for (const v1::Step& step : stage.steps()) {
    if (step.has_build()) cache_.ClaimExisting(step.workspace(), step.build().lineage()).IgnoreError();
  }
  for (Steps left(stage.steps().data(), stage.steps().size()); !left.empty();) {
    const v1::Step& step = *left.front();
    size_t count = 1;
    while (step.slot() != 0 && count < left.size() && left[count]->slot() == step.slot()) ++count;
    const Steps together = left.first(count);
    left = left.subspan(count);
    if (failed_groups_.contains(step.group())) continue;
    RETURN_IF_ERROR(AcquireHostLock(step.slot() == 0 ? LockMode::kShared : LockMode::kExclusive));
    if (step.slot() != 0) {
      RETURN_IF_ERROR(step.at_once() ? RunRoundAtOnce(together) : RunRound(together));
    } else {
      ASSIGN_OR_RETURN(TaskOutcome outcome, AttributeFailure(Prepare(step)));
      Report(step, std::move(outcome));
    }
  }
  return absl::OkStatus();
}

absl::Status Worker::RunRound(Steps steps) {
  for (uint32_t repeat = 0;; ++repeat) {
    std::string disturbance;
    absl::Duration took;
    bool again = false;
    for (const v1::Step* step : steps) {
      ASSIGN_OR_RETURN(TaskOutcome outcome, AttributeFailure(Launch(*step)));
      const bool failed = !outcome.result.failure().empty();
      if (disturbance.empty()) disturbance = outcome.result.conditions().disturbance();
      took += absl::Nanoseconds(outcome.result.usage().wall_ns());
      outcome.result.set_repeat(repeat);
      if (step == steps.back() && !failed) {
        // Of a shorter round, nobody can tell whether it was the one that was disturbed.
        again = took >= options_.reporting.window &&
                repeat_budget_.ShouldRepeat(!disturbance.empty(), repeat);
        if (!again) outcome.result.set_slot_done(step->slot());
      }
      Report(*step, std::move(outcome));
      if (failed) return absl::OkStatus();
    }
    if (!disturbance.empty()) {
      reporter_->Log(
          absl::StrCat("disturbed: ", disturbance, again ? "; repeating the round\n" : "\n"));
    }
    if (!again) return absl::OkStatus();
    reporter_->Flush();
    WaitUntilUndisturbed(std::min(took, kLongestQuietWait));
  }
}

// Whatever disturbs such a round disturbs all its arms alike, so it is never repeated.
absl::Status Worker::RunRoundAtOnce(Steps steps) {
  std::vector<TaskContext> contexts;
  std::vector<std::string> logs(steps.size());
  const int cpu = options_.cpus.empty() ? CurrentProcessor() : options_.cpus.front();
  for (size_t at = 0; at < steps.size(); ++at) {
    ASSIGN_OR_RETURN(TaskContext context, Announce(*steps[at]));
    context.scratch += std::to_string(at);
    context.cpus = {cpu};
    context.log = [&log = logs[at]](const std::string& more) { log += more; };
    contexts.push_back(std::move(context));
  }
  reporter_->BeginLaunch();
  std::vector<std::future<absl::StatusOr<TaskOutcome>>> running;
  running.reserve(steps.size());
  for (size_t at = 0; at < steps.size(); ++at) {
    running.push_back(std::async(std::launch::async, RunTask, std::cref(steps[at]->task()),
                                 std::cref(contexts[at])));
  }
  std::vector<TaskOutcome> outcomes;
  absl::Duration wall;
  absl::Duration used;
  for (auto& launch : running) {
    ASSIGN_OR_RETURN(outcomes.emplace_back(), AttributeFailure(launch.get()));
    wall = std::max(wall, absl::Nanoseconds(outcomes.back().result.usage().wall_ns()));
    used += outcomes.back().tree_cpu_time;
  }
  outcomes.back().result.set_slot_done(steps.back()->slot());
  const std::optional<v1::Conditions> conditions = reporter_->EndLaunch(wall, used);
  for (size_t at = 0; at < steps.size(); ++at) {
    if (conditions) *outcomes[at].result.mutable_conditions() = *conditions;
    reporter_->Log(std::move(logs[at]));
    Report(*steps[at], std::move(outcomes[at]));
  }
  return absl::OkStatus();
}

absl::Status Worker::AcquireHostLock(LockMode mode) {
  if (mode == LockMode::kShared) reporter_->Flush();
  host_lock_.Release();
  while (outbox_.bytes() > kMostUnacknowledged && !Abandoned()) absl::SleepFor(kRetryPause);
  const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoSeconds(kLongestHostWait);
  const auto give_up = [&] {
    reporter_->Flush();
    return Abandoned() || std::chrono::steady_clock::now() > deadline;
  };
  if (!Abandoned() && host_lock_.Acquire(mode, give_up)) return absl::OkStatus();
  return Failure("another process held the host's lock for ",
                 absl::FormatDuration(kLongestHostWait));
}

void Worker::WaitUntilUndisturbed(absl::Duration longest) const {
  const ReporterOptions& reporting = options_.reporting;
  for (absl::Duration waited; waited < longest && !Abandoned(); waited += kRetryPause) {
    const MachineState before = reporting.vitals();
    absl::SleepFor(kRetryPause);
    if (ConditionsBetween(before, reporting.vitals(), {}, reporting.max_load).disturbance().empty())
      return;
  }
}

absl::StatusOr<TaskContext> Worker::Announce(const v1::Step& step) {
  reporter_->Log(absl::StrCat("== ", step.title(), "\n"), step.title());
  TaskContext context{.data = options_.data,
                      .scratch = options_.data / "scratch",
                      .user = options_.user,
                      .timed = step.slot() != 0,
                      .abandoned = [this] { return Abandoned(); },
                      .log = [this](std::string log) { reporter_->Log(std::move(log)); }};
  ASSIGN_OR_RETURN(context.workspace, cache_.PathOf(step.workspace()));
  return context;
}

absl::StatusOr<TaskOutcome> Worker::Build(const v1::Step& step, const TaskContext& context) {
  // Even for a cached build, whose files may hold them.
  for (const v1::Task& task : step.build().tasks()) {
    for (const auto& [name, secret] : task.secrets()) reporter_->AddSecret(secret);
  }
  ASSIGN_OR_RETURN(TaskOutcome built, MakeWorkspace(step.workspace(), step.build(), context,
                                                    FetcherFor(lease_, context.abandoned), cache_));
  if (step.build().digest_programs() && built.result.failure().empty()) {
    ASSIGN_OR_RETURN(const std::filesystem::path folder, cache_.PathOf(step.workspace()));
    built.result.set_programs(DigestOfPrograms(folder));
  }
  return built;
}

absl::StatusOr<TaskOutcome> Worker::Prepare(const v1::Step& step) {
  ASSIGN_OR_RETURN(const TaskContext context, Announce(step));
  if (step.has_build()) return Build(step, context);
  ASSIGN_OR_RETURN(const auto entered, cache_.Enter(step.workspace(), context.abandoned));
  if (step.has_task()) return RunTask(step.task(), context);
  if (!step.has_compare()) return Failure("this agent does not know that kind of step; upgrade it");
  TaskOutcome outcome;
  for (const std::string& key : step.compare().workspaces()) {
    ASSIGN_OR_RETURN(const std::filesystem::path other, cache_.PathOf(key));
    if (!HaveSameFiles(context.workspace, other)) return outcome;
  }
  outcome.result.set_identical(true);
  return outcome;
}

absl::StatusOr<TaskOutcome> Worker::RunMeasuredStep(const v1::Step& step, const TaskContext& context) {
  if (step.has_build()) return Build(step, context);
  if (!step.task().sizes().empty()) return MeasureSizes(step.task(), context);
  if (!step.has_service()) return RunTask(step.task(), context);
  return RunService(step, context, [&](v1::LoadRequest request, const auto& give_up) {
    *request.mutable_lease() = lease_;
    return inbox_.loads().Ask(std::move(request), give_up);
  });
}

absl::StatusOr<TaskOutcome> Worker::Launch(const v1::Step& step) {
  ASSIGN_OR_RETURN(TaskContext context, Announce(step));
  context.cpus = options_.cpus;
  context.still_running = [this] { reporter_->StillLaunching(); };
  reporter_->BeginLaunch();
  ASSIGN_OR_RETURN(TaskOutcome outcome, RunMeasuredStep(step, context));
  const std::optional<v1::Conditions> conditions = reporter_->EndLaunch(
      absl::Nanoseconds(outcome.result.usage().wall_ns()), outcome.tree_cpu_time);
  if (conditions) *outcome.result.mutable_conditions() = *conditions;
  if (conditions && step.tolerates_load()) outcome.result.mutable_conditions()->clear_disturbance();
  return outcome;
}

// Leaves as an error only what is the machine's fault.
absl::StatusOr<TaskOutcome> Worker::AttributeFailure(absl::StatusOr<TaskOutcome> outcome) const {
  if (Abandoned()) return absl::CancelledError("the job was taken away");
  if (outcome.ok() && outcome->result.failure().empty() && outcome->result.exit_failure().empty())
    return outcome;
  // On a full disk, the user's command is not to blame.
  RETURN_IF_ERROR(CheckFreeSpace(options_.data));
  if (!absl::IsInvalidArgument(outcome.status())) return outcome;
  TaskOutcome failed;
  failed.result.set_failure(text::ValidUtf8(outcome.status().message()));
  return failed;
}

FetchSource Worker::FetcherFor(const v1::Lease& lease, std::function<bool()> abandoned) const {
  return [this, lease, abandoned = std::move(abandoned)](const std::string& commit, bool git,
                                                         const std::filesystem::path& to) {
    v1::FetchSourceRequest request;
    *request.mutable_lease() = lease;
    request.set_commit(commit);
    request.set_git(git);
    absl::Status downloaded = options_.download(request, to);
    while ((absl::IsUnavailable(downloaded) || absl::IsCancelled(downloaded)) && !abandoned()) {
      absl::SleepFor(kRetryPause);
      downloaded = options_.download(request, to);
    }
    return downloaded;
  };
}

void Worker::Report(const v1::Step& step, TaskOutcome outcome) {
  if (!outcome.result.failure().empty() && !step.group().empty())
    failed_groups_.insert(step.group());
  reporter_->Result(step.tag(), std::move(outcome));
}

}  // namespace perflab::agent
