#pragma once

#include <functional>
#include <set>
#include <span>
#include "agent/workspaces/build_cache.h"
#include "agent/workspaces/builder.h"
#include "agent/worker/host_lock.h"
#include "agent/inbox.h"
#include "agent/worker/reporter.h"

namespace perflab::agent {

// Saves a commit's archive as the file `to`. Unavailable or Cancelled means "try again".
using DownloadSource = std::function<absl::Status(const v1::FetchSourceRequest& request,
                                                  const std::filesystem::path& to)>;

struct WorkerOptions {
  std::filesystem::path data;
  std::filesystem::path builds;
  CacheLimits cache;
  std::vector<int> cpus;  // For launches. Empty for any.
  absl::Duration longest_idle = absl::InfiniteDuration();
  std::optional<JobUser> user;
  DownloadSource download;
  std::string controller_host;
  ReporterOptions reporting;
};

// Carries out the inbox's stages and reports to the outbox, connected or not.
class Worker {
 public:
  Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox);

  // Returns once the inbox is closed, or there has been no work for too long.
  void Run();

 private:
  using Steps = std::span<const v1::Step* const>;

  void StartJob(const v1::Lease& lease);
  void ServeLoadOrder(const v1::LoadOrder& order);
  void TrimCache();
  // An error is the machine's fault, and ends the attempt.
  absl::Status RunStage(const v1::Stage& stage);
  absl::Status RunRound(Steps steps);
  absl::Status RunRoundAtOnce(Steps steps);
  absl::Status AcquireHostLock(system::FileLock::Mode mode);
  void WaitUntilUndisturbed(absl::Duration longest) const;
  absl::StatusOr<TaskContext> Announce(const v1::Step& step);
  absl::StatusOr<TaskOutcome> Prepare(const v1::Step& step);
  absl::StatusOr<TaskOutcome> Build(const v1::Step& step, const TaskContext& context);
  absl::StatusOr<TaskOutcome> RunMeasuredStep(const v1::Step& step, const TaskContext& context);
  absl::StatusOr<TaskOutcome> Launch(const v1::Step& step);
  absl::StatusOr<TaskOutcome> AttributeFailure(absl::StatusOr<TaskOutcome> outcome) const;
  FetchSource FetcherFor(const v1::Lease& lease, std::function<bool()> abandoned) const;
  bool Abandoned() const { return !inbox_.Holds(lease_); }
  void Report(const v1::Step& step, TaskOutcome outcome);

  WorkerOptions options_;
  BuildCache cache_;
  HostLock host_lock_;
  Inbox& inbox_;
  Outbox& outbox_;
  v1::Lease lease_;
  v1::Lease load_lease_;  // The other machine's job that it last made load for.
  std::optional<Reporter> reporter_;
  RepeatBudget repeat_budget_;
  std::set<std::string> failed_groups_;
};

}  // namespace perflab::agent
