#include "agent/worker.h"

#include "absl/time/clock.h"
#include "common/archive/archive.h"
#include "common/results/time.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "common/system/log.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

using LockMode = system::FileLock::Mode;

constexpr size_t kMostUnacknowledged = 256 * system::kMiB;
constexpr uint64_t kLeastFreeSpace = 64 * system::kMiB;
constexpr std::chrono::seconds kLongestUploadWait(10);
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
      cache_(options_.data / "builds"),
      host_lock_(std::move(host_lock)),
      inbox_(inbox),
      outbox_(outbox) {}

void Worker::Run() {
  std::shared_ptr<void> awake;
  absl::Time worked = results::SteadyNow();
  while (!inbox_.closed()) {
    const std::optional<v1::Stage> stage = inbox_.Take();
    if (!stage) {
      if (!Abandoned() || outbox_.bytes() > 0) continue;
      awake.reset();
      if (results::SteadyNow() - worked > options_.longest_idle) return;
      continue;
    }
    if (awake == nullptr) awake = StayAwake();
    if (!SameLease(lease_, stage->lease())) {
      lease_ = stage->lease();
      log_ = LogFilter();
      repeater_ = Repeater();
      system::LogEvent(absl::StrCat("starting job ", lease_.job_id()),
                       {{"action", "job.start"}, {"job", absl::StrCat(lease_.job_id())}});
      // Only between jobs, so that no workspace goes while it is in use.
      cache_.Trim(CheckFreeSpace(options_.data).ok() ? options_.cache : CacheLimits());
    }
    const absl::Status ended = RunStage(*stage);
    host_lock_.Release();
    worked = results::SteadyNow();
    if (Abandoned()) continue;
    v1::Report report;
    ended.ok() ? report.set_stage_done(stage->number())
               : report.set_fault(text::ValidUtf8(ended.message()));
    Send(std::move(report));
  }
}

absl::Status Worker::RunStage(const v1::Stage& stage) {
  failed_groups_.clear();
  for (Steps left(stage.steps().data(), stage.steps().size()); !left.empty();) {
    const v1::Step& step = *left.front();
    size_t count = 1;
    while (step.slot() != 0 && count < left.size() && left[count]->slot() == step.slot()) ++count;
    const Steps together = left.first(count);
    left = left.subspan(count);
    if (failed_groups_.contains(step.group())) continue;
    RETURN_IF_ERROR(TakeHost(step.slot() == 0 ? LockMode::kShared : LockMode::kExclusive));
    if (step.slot() != 0) {
      RETURN_IF_ERROR(RunRound(together));
    } else {
      ASSIGN_OR_RETURN(TaskOutcome outcome, RunStep(step));
      SendResult(step, std::move(outcome));
    }
  }
  return absl::OkStatus();
}

absl::Status Worker::RunRound(Steps steps) {
  for (uint32_t repeat = 0;; ++repeat) {
    std::string disturbance;
    bool again = false;
    for (const v1::Step* step : steps) {
      ASSIGN_OR_RETURN(TaskOutcome outcome, RunStep(*step));
      const bool failed = !outcome.result.failure().empty();
      if (disturbance.empty()) disturbance = outcome.result.conditions().disturbance();
      outcome.result.set_repeat(repeat);
      if (step == steps.back() && !failed) {
        again = repeater_.ShouldRepeat(!disturbance.empty(), repeat);
        if (!again) outcome.result.set_slot_done(step->slot());
      }
      SendResult(*step, std::move(outcome));
      if (failed) return absl::OkStatus();
    }
    if (!disturbance.empty())
      SendLog(absl::StrCat("disturbed: ", disturbance, again ? "; repeating the round\n" : "\n"));
    if (!again) return absl::OkStatus();
    WaitForQuiet();
  }
}

absl::Status Worker::TakeHost(LockMode mode) {
  outbox_.Drain(kLongestUploadWait);
  host_lock_.Release();
  while (outbox_.bytes() > kMostUnacknowledged && !Abandoned()) absl::SleepFor(kRetryPause);
  const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoSeconds(kLongestHostWait);
  const auto give_up = [&] { return Abandoned() || std::chrono::steady_clock::now() > deadline; };
  if (!give_up() && host_lock_.Acquire(mode, give_up)) return absl::OkStatus();
  return Failure("another process held the host's lock for ",
                 absl::FormatDuration(kLongestHostWait));
}

void Worker::WaitForQuiet() const {
  for (absl::Duration waited; waited < kLongestQuietWait && !Abandoned(); waited += kRetryPause) {
    const Vitals before = options_.vitals();
    absl::SleepFor(kRetryPause);
    if (ConditionsBetween(before, options_.vitals(), {}, options_.most_load).disturbance().empty())
      return;
  }
}

absl::StatusOr<TaskOutcome> Worker::RunStep(const v1::Step& step) {
  SendLog(absl::StrCat("== ", step.title(), "\n"), step.title());
  TaskContext context{.data = options_.data,
                      .user = options_.user,
                      .abandoned = [&] { return Abandoned(); },
                      .log = [&](std::string log) { SendLog(std::move(log)); }};
  ASSIGN_OR_RETURN(context.workspace, cache_.PathOf(step.workspace()));
  if (!step.has_build() && !step.has_task())
    return Failure("this agent does not know that kind of step; upgrade it");
  absl::StatusOr<TaskOutcome> outcome = step.has_build()   ? Build(step.build(), context)
                                        : step.slot() == 0 ? RunTask(step.task(), context)
                                                           : Launch(step.task(), context);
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

absl::StatusOr<TaskOutcome> Worker::Launch(const v1::Task& task, TaskContext context) const {
  // Lets the upload finish first, so that it cannot run beside the launch.
  outbox_.Drain(kLongestUploadWait);
  context.timed = true;
  context.cpus = options_.cpus;
  const Vitals before = options_.vitals();
  std::optional<Vitals> after;
  context.ended = [&] { after = options_.vitals(); };
  ASSIGN_OR_RETURN(TaskOutcome outcome, RunTask(task, context));
  *outcome.result.mutable_conditions() =
      ConditionsBetween(before, *after, outcome.tree_cpu_time, options_.most_load);
  return outcome;
}

absl::StatusOr<TaskOutcome> Worker::Build(const v1::Build& build, const TaskContext& context) {
  // Even for a cached build, whose files may hold them.
  for (const v1::Task& task : build.tasks()) {
    for (const auto& [name, secret] : task.secrets()) log_.Hide(secret);
  }
  if (BuildCache::IsBuilt(context.workspace)) {
    context.log("using the cached build\n");
    RETURN_IF_ERROR(BuildCache::MarkUsed(context.workspace));
    return TaskOutcome();
  }
  RETURN_IF_ERROR(system::RemoveTree(context.workspace));
  for (const v1::Source& source : build.sources()) {
    RETURN_IF_ERROR(At("getting the source", Unpack(source, context.workspace)));
  }
  for (const auto& folder : std::filesystem::directory_iterator(context.workspace)) {
    if (options_.user) RETURN_IF_ERROR(GiveTo(*options_.user, folder));
  }
  for (const v1::Task& task : build.tasks()) {
    ASSIGN_OR_RETURN(TaskOutcome outcome, RunTask(task, context));
    if (!outcome.result.failure().empty()) return outcome;
  }
  RETURN_IF_ERROR(BuildCache::MarkBuilt(context.workspace));
  return TaskOutcome();
}

absl::Status Worker::Unpack(const v1::Source& source, const std::filesystem::path& workspace) {
  const std::filesystem::path folder = workspace / source.directory();
  bool linked = false;
  for (auto at = folder; at != workspace && at.has_relative_path(); at = at.parent_path())
    linked = linked || system::IsLink(at);
  if (linked || std::filesystem::weakly_canonical(folder) != folder ||
      !folder.string().starts_with(workspace.string())) {
    return BadInput(text::Quoted(source.directory()), " leads out of the checkout");
  }
  RETURN_IF_ERROR(system::MakeFolder(folder));
  if (source.commit().empty()) return absl::OkStatus();
  v1::FetchSourceRequest request;
  *request.mutable_lease() = lease_;
  request.set_commit(source.commit());
  const std::filesystem::path tarball = workspace / "source.tar.gz";
  absl::Status downloaded = options_.download(request, tarball);
  while ((absl::IsUnavailable(downloaded) || absl::IsCancelled(downloaded)) && !Abandoned()) {
    absl::SleepFor(kRetryPause);
    downloaded = options_.download(request, tarball);
  }
  RETURN_IF_ERROR(downloaded);
  RETURN_IF_ERROR(archive::ExtractTree(tarball, folder));
  return system::RemoveTree(tarball);
}

void Worker::Send(v1::Report report, std::string collected) {
  *report.mutable_lease() = lease_;
  outbox_.Push(std::move(report), std::move(collected));
}

void Worker::SendLog(std::string log, std::string phase) {
  v1::Report report;
  report.set_log(log_.Pass(std::move(log)));
  report.set_phase(std::move(phase));
  if (!report.log().empty() || !report.phase().empty()) Send(std::move(report));
}

void Worker::SendResult(const v1::Step& step, TaskOutcome outcome) {
  if (!outcome.result.failure().empty() && !step.group().empty())
    failed_groups_.insert(step.group());
  v1::Report report;
  v1::StepResult& result = *report.mutable_result() = std::move(outcome.result);
  *result.mutable_tag() = step.tag();
  result.set_log_tail(log_.Masked(result.log_tail()));
  Send(std::move(report), std::move(outcome.collected));
}

}  // namespace perflab::agent
