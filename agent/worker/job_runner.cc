#include "agent/worker/job_runner.h"

#include <algorithm>
#include <future>
#include <vector>

#include "absl/time/clock.h"
#include "agent/tasks/file_sizes.h"
#include "agent/tasks/service_runner.h"
#include "agent/worker/free_space.h"
#include "agent/workspaces/builder.h"
#include "agent/workspaces/file_tree.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

using LockMode = system::FileLock::Mode;

constexpr size_t kMostUnacknowledgedBytes = 256 * system::kMiB;
constexpr absl::Duration kRetryPause = absl::Milliseconds(250);
constexpr absl::Duration kLongestHostWait = absl::Hours(12);
constexpr absl::Duration kLongestQuietWait = absl::Seconds(2);

// The launches of a round share a slot. Builds and setup have none.
bool IsMeasured(const v1::Step& step) { return step.slot() != 0; }

// How many of the first steps run under one hold of the host's lock: a round, or a single step.
size_t CountRunTogether(std::span<const v1::Step* const> steps) {
  const v1::Step& first = *steps.front();
  if (!IsMeasured(first)) return 1;
  size_t count = 1;
  while (count < steps.size() && steps[count]->slot() == first.slot()) ++count;
  return count;
}

absl::Duration WallTimeOf(const TaskOutcome& outcome) {
  return absl::Nanoseconds(outcome.result.usage().wall_ns());
}

}  // namespace

JobRunner::JobRunner(v1::Lease lease, const WorkerOptions& options, BuildCache& cache,
                     const HostLock& host_lock, Inbox& inbox, Outbox& outbox)
    : lease_(std::move(lease)),
      options_(options),
      cache_(cache),
      host_lock_(host_lock),
      inbox_(inbox),
      outbox_(outbox),
      reporter_(options.reporting, lease_, outbox) {}

absl::Status JobRunner::RunStage(const v1::Stage& stage) {
  failed_groups_.clear();
  // First, so that no build takes over the folder of a later one. A build reports its own error.
  for (const v1::Step& step : stage.steps()) {
    if (step.has_build())
      cache_.ClaimExisting(step.workspace(), step.build().lineage()).IgnoreError();
  }
  for (Steps left(stage.steps().data(), stage.steps().size()); !left.empty();) {
    const Steps together = left.first(CountRunTogether(left));
    left = left.subspan(together.size());
    const v1::Step& step = *together.front();
    if (failed_groups_.contains(step.group())) continue;
    if (IsMeasured(step)) {
      RETURN_IF_ERROR(AcquireHostLock(LockMode::kExclusive));
      RETURN_IF_ERROR(step.at_once() ? RunRoundAtOnce(together) : RunRound(together));
    } else {
      RETURN_IF_ERROR(AcquireHostLock(LockMode::kShared));
      ASSIGN_OR_RETURN(TaskOutcome outcome, AttributeFailure(RunUnmeasuredStep(step)));
      ReportResult(step, std::move(outcome));
    }
  }
  return absl::OkStatus();
}

void JobRunner::ReportStageEnd(const v1::Stage& stage, const absl::Status& ended) {
  if (Abandoned()) {
    reporter_.Flush();
    return;
  }
  v1::Report report;
  if (ended.ok()) {
    report.set_stage_done(stage.number());
  } else {
    report.set_fault(text::ValidUtf8(ended.message()));
  }
  reporter_.Send(report);
}

absl::Status JobRunner::RunRound(Steps steps) {
  for (uint32_t repeat = 0;; ++repeat) {
    std::string disturbance;
    absl::Duration took;
    bool again = false;
    for (const v1::Step* step : steps) {
      ASSIGN_OR_RETURN(TaskOutcome outcome, AttributeFailure(Launch(*step)));
      const bool failed = !outcome.result.failure().empty();
      if (disturbance.empty()) disturbance = outcome.result.conditions().disturbance();
      took += WallTimeOf(outcome);
      outcome.result.set_repeat(repeat);
      if (step == steps.back() && !failed) {
        // A shorter round shares its observation, so the disturbance may have been another's.
        again = took >= options_.reporting.shortest_observation &&
                repeat_budget_.ShouldRepeat(!disturbance.empty(), repeat);
        if (!again) outcome.result.set_slot_done(step->slot());
      }
      ReportResult(*step, std::move(outcome));
      if (failed) return absl::OkStatus();
    }
    if (!disturbance.empty()) {
      reporter_.Log(
          absl::StrCat("disturbed: ", disturbance, again ? "; repeating the round\n" : "\n"));
    }
    if (!again) return absl::OkStatus();
    reporter_.Flush();
    WaitUntilUndisturbed(std::min(took, kLongestQuietWait));
  }
}

// Whatever disturbs such a round disturbs all its arms alike, so it is never repeated.
absl::Status JobRunner::RunRoundAtOnce(Steps steps) {
  std::vector<TaskContext> contexts;
  std::vector<std::string> logs(steps.size());
  const int cpu = options_.cpus.empty() ? CurrentProcessor() : options_.cpus.front();
  for (size_t at = 0; at < steps.size(); ++at) {
    ASSIGN_OR_RETURN(TaskContext context, BeginStep(*steps[at]));
    context.scratch += std::to_string(at);
    context.cpus = {cpu};
    context.log = [&log = logs[at]](const std::string& more) { log += more; };
    contexts.push_back(std::move(context));
  }
  reporter_.BeginLaunch();
  std::vector<std::future<absl::StatusOr<TaskOutcome>>> running;
  running.reserve(steps.size());
  for (size_t at = 0; at < steps.size(); ++at) {
    running.push_back(std::async(std::launch::async, RunTask, std::cref(steps[at]->task()),
                                 std::cref(contexts[at])));
  }
  std::vector<TaskOutcome> outcomes;
  absl::Duration wall;
  absl::Duration cpu_time;
  for (auto& launch : running) {
    ASSIGN_OR_RETURN(outcomes.emplace_back(), AttributeFailure(launch.get()));
    wall = std::max(wall, WallTimeOf(outcomes.back()));
    cpu_time += outcomes.back().tree_cpu_time;
  }
  outcomes.back().result.set_slot_done(steps.back()->slot());
  const std::optional<v1::Conditions> conditions = reporter_.EndLaunch(wall, cpu_time);
  for (size_t at = 0; at < steps.size(); ++at) {
    if (conditions) *outcomes[at].result.mutable_conditions() = *conditions;
    reporter_.Log(std::move(logs[at]));
    ReportResult(*steps[at], std::move(outcomes[at]));
  }
  return absl::OkStatus();
}

absl::Status JobRunner::AcquireHostLock(LockMode mode) {
  if (mode == LockMode::kShared) reporter_.Flush();
  host_lock_.Release();
  while (outbox_.bytes() > kMostUnacknowledgedBytes && !Abandoned()) absl::SleepFor(kRetryPause);
  const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoSeconds(kLongestHostWait);
  const auto give_up = [&] {
    reporter_.Flush();
    return Abandoned() || std::chrono::steady_clock::now() > deadline;
  };
  if (!Abandoned() && host_lock_.Acquire(mode, give_up)) return absl::OkStatus();
  return Failure("another process held the host's lock for ",
                 absl::FormatDuration(kLongestHostWait));
}

void JobRunner::WaitUntilUndisturbed(absl::Duration longest) const {
  const ReporterOptions& reporting = options_.reporting;
  for (absl::Duration waited; waited < longest && !Abandoned(); waited += kRetryPause) {
    const MachineState before = reporting.read_machine_state();
    absl::SleepFor(kRetryPause);
    const v1::Conditions conditions = ConditionsBetween(before, reporting.read_machine_state(),
                                                        absl::ZeroDuration(), reporting.max_load);
    if (conditions.disturbance().empty()) return;
  }
}

absl::StatusOr<TaskContext> JobRunner::BeginStep(const v1::Step& step) {
  reporter_.Log(absl::StrCat("== ", step.title(), "\n"), step.title());
  TaskContext context{.data = options_.data,
                      .scratch = options_.data / "scratch",
                      .user = options_.user,
                      .timed = IsMeasured(step),
                      .abandoned = [this] { return Abandoned(); },
                      .log = [this](std::string log) { reporter_.Log(std::move(log)); }};
  ASSIGN_OR_RETURN(context.workspace, cache_.PathOf(step.workspace()));
  return context;
}

absl::StatusOr<TaskOutcome> JobRunner::Build(const v1::Step& step, const TaskContext& context) {
  // Secrets are masked even for a cached build, whose files may hold them.
  for (const v1::Task& task : step.build().tasks()) {
    for (const auto& [name, secret] : task.secrets()) reporter_.AddSecret(secret);
  }
  const FetchSource fetch = FetcherFor(options_.download, lease_, context.abandoned);
  ASSIGN_OR_RETURN(TaskOutcome built,
                   MakeWorkspace(step.workspace(), step.build(), context, fetch, cache_));
  if (step.build().digest_programs() && built.result.failure().empty()) {
    ASSIGN_OR_RETURN(const std::filesystem::path folder, cache_.PathOf(step.workspace()));
    built.result.set_programs(DigestOfPrograms(folder));
  }
  return built;
}

absl::StatusOr<TaskOutcome> JobRunner::RunUnmeasuredStep(const v1::Step& step) {
  ASSIGN_OR_RETURN(const TaskContext context, BeginStep(step));
  if (step.has_build()) return Build(step, context);
  ASSIGN_OR_RETURN(const auto workspace_lock,
                   cache_.LockWorkspace(step.workspace(), context.abandoned));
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

absl::StatusOr<TaskOutcome> JobRunner::RunMeasuredStep(const v1::Step& step,
                                                       const TaskContext& context) {
  if (step.has_build()) return Build(step, context);
  if (!step.task().sizes().empty()) return MeasureSizes(step.task(), context);
  if (!step.has_service()) return RunTask(step.task(), context);
  return RunService(step, context, [&](v1::LoadRequest request, const auto& give_up) {
    *request.mutable_lease() = lease_;
    return inbox_.loads().RequestLoad(std::move(request), give_up);
  });
}

absl::StatusOr<TaskOutcome> JobRunner::Launch(const v1::Step& step) {
  ASSIGN_OR_RETURN(TaskContext context, BeginStep(step));
  context.cpus = options_.cpus;
  context.still_running = [this] { reporter_.OnLaunchStillRunning(); };
  reporter_.BeginLaunch();
  ASSIGN_OR_RETURN(TaskOutcome outcome, RunMeasuredStep(step, context));
  const std::optional<v1::Conditions> conditions =
      reporter_.EndLaunch(WallTimeOf(outcome), outcome.tree_cpu_time);
  if (conditions) *outcome.result.mutable_conditions() = *conditions;
  if (conditions && step.tolerates_load()) outcome.result.mutable_conditions()->clear_disturbance();
  return outcome;
}

absl::StatusOr<TaskOutcome> JobRunner::AttributeFailure(absl::StatusOr<TaskOutcome> outcome) const {
  if (Abandoned()) return absl::CancelledError("the job was taken away");
  if (outcome.ok() && outcome->result.failure().empty() && outcome->result.exit_failure().empty())
    return outcome;
  // On a full disk, the user's command is not to blame.
  if (IsDiskFull(options_.data)) return Failure("the disk of ", options_.data.string(), " is full");
  return WithBadInputAsFailure(std::move(outcome));
}

void JobRunner::ReportResult(const v1::Step& step, TaskOutcome outcome) {
  if (!outcome.result.failure().empty() && !step.group().empty())
    failed_groups_.insert(step.group());
  reporter_.AddResult(step.tag(), std::move(outcome));
}

}  // namespace perflab::agent
