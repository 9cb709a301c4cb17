#include "agent/worker.h"

#include <set>

#include "absl/time/clock.h"
#include "common/archive/archive.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

constexpr size_t kMostUnacknowledged = 256 * system::kMiB;
constexpr std::chrono::seconds kLongestUploadWait(10);
constexpr absl::Duration kRetryPause = absl::Milliseconds(250);

}  // namespace

Worker::Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox)
    : options_(std::move(options)),
      cache_(options_.data / "builds"),
      host_lock_(std::move(host_lock)),
      inbox_(inbox),
      outbox_(outbox) {}

void Worker::Run() {
  while (const std::optional<v1::Stage> stage = inbox_.Take()) {
    if (!SameLease(lease_, stage->lease())) {
      lease_ = stage->lease();
      system::Log("starting job ", lease_.job_id());
      // Only between jobs, so that no workspace goes while it is in use.
      cache_.Trim(options_.cached_builds);
    }
    RunStage(*stage);
    host_lock_.Release();
  }
}

void Worker::RunStage(const v1::Stage& stage) {
  std::set<std::string> failed_groups;
  uint64_t slot = 0;
  for (const v1::Step& step : stage.steps()) {
    if (failed_groups.contains(step.group())) continue;
    if ((step.slot() == 0 || step.slot() != slot) && !TakeHost(step)) return;
    slot = step.slot();
    SendLog(absl::StrCat("== ", step.title(), "\n"), step.title());
    // Lets the upload finish first, so that it cannot run beside a launch.
    if (slot != 0) outbox_.Drain(kLongestUploadWait);

    TaskOutcome outcome = RunStep(step);
    if (Abandoned()) return;
    if (!outcome.result.failure().empty() && !step.group().empty()) {
      failed_groups.insert(step.group());
    }
    v1::Report report;
    *report.mutable_result() = std::move(outcome.result);
    *report.mutable_result()->mutable_tag() = step.tag();
    Send(std::move(report), std::move(outcome.collected));
  }
  v1::Report done;
  done.set_stage_done(stage.number());
  Send(std::move(done));
}

bool Worker::TakeHost(const v1::Step& step) {
  outbox_.Drain(kLongestUploadWait);
  host_lock_.Release();
  while (outbox_.bytes() > kMostUnacknowledged && !Abandoned()) absl::SleepFor(kRetryPause);
  using Mode = system::FileLock::Mode;
  return !Abandoned() && host_lock_.Acquire(step.slot() == 0 ? Mode::kShared : Mode::kExclusive,
                                            [&] { return Abandoned(); });
}

TaskOutcome Worker::RunStep(const v1::Step& step) {
  const auto run = [&]() -> absl::StatusOr<TaskOutcome> {
    TaskContext context{.data = options_.data,
                        .timed = step.slot() != 0,
                        .abandoned = [&] { return Abandoned(); },
                        .log = [&](std::string log) { SendLog(std::move(log)); }};
    ASSIGN_OR_RETURN(context.workspace, cache_.PathOf(step.workspace()));
    if (step.has_build()) return Build(step.build(), context);
    if (step.has_task()) return RunTask(step.task(), context);
    return Failure("this agent does not know that kind of step; upgrade it");
  };
  absl::StatusOr<TaskOutcome> outcome = run();
  if (outcome.ok()) return *std::move(outcome);
  TaskOutcome failed;
  failed.result.set_failure(text::ValidUtf8(outcome.status().message()));
  return failed;
}

absl::StatusOr<TaskOutcome> Worker::Build(const v1::Build& build, const TaskContext& context) {
  if (BuildCache::IsBuilt(context.workspace)) {
    context.log("using the cached build\n");
  } else {
    RETURN_IF_ERROR(system::RemoveTree(context.workspace));
    for (const v1::Source& source : build.sources()) {
      RETURN_IF_ERROR(At("getting the source", Unpack(source, context.workspace)));
    }
    for (const v1::Task& task : build.tasks()) {
      ASSIGN_OR_RETURN(TaskOutcome outcome, RunTask(task, context));
      if (!outcome.result.failure().empty()) return outcome;
    }
  }
  RETURN_IF_ERROR(BuildCache::MarkBuilt(context.workspace));
  return TaskOutcome();
}

absl::Status Worker::Unpack(const v1::Source& source, const std::filesystem::path& workspace) {
  RETURN_IF_ERROR(system::MakeFolder(workspace / source.directory()));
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
  RETURN_IF_ERROR(archive::ExtractTree(tarball, workspace / source.directory()));
  return system::RemoveTree(tarball);
}

void Worker::Send(v1::Report report, std::string collected) {
  *report.mutable_lease() = lease_;
  outbox_.Push(std::move(report), std::move(collected));
}

void Worker::SendLog(std::string log, std::string phase) {
  v1::Report report;
  report.set_log(std::move(log));
  report.set_phase(std::move(phase));
  Send(std::move(report));
}

}  // namespace perflab::agent
