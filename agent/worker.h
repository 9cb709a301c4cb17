#pragma once

#include <functional>
#include <set>
#include <span>
#include "agent/build_cache.h"
#include "agent/host_lock.h"
#include "agent/inbox.h"
#include "agent/log_filter.h"
#include "agent/outbox.h"
#include "agent/task_runner.h"

namespace perflab::agent {

// Saves a commit's archive as the file `to`. Unavailable or Cancelled means "try again".
using DownloadSource = std::function<absl::Status(const v1::FetchSourceRequest& request,
                                                  const std::filesystem::path& to)>;

struct WorkerOptions {
  std::filesystem::path data;
  CacheLimits cache;
  std::vector<int> cpus;  // For launches. Empty for any.
  double most_load = 0;
  absl::Duration longest_idle = absl::InfiniteDuration();
  std::optional<JobUser> user;
  DownloadSource download;
  std::function<Vitals()> vitals = ReadVitals;
};

// Carries out the inbox's stages and reports to the outbox, connected or not.
class Worker {
 public:
  Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox);

  // Returns once the inbox is closed, or there has been no work for too long.
  void Run();

 private:
  using Steps = std::span<const v1::Step* const>;

  // An error is the machine's fault, and ends the attempt.
  absl::Status RunStage(const v1::Stage& stage);
  absl::Status RunRound(Steps steps);
  absl::Status TakeHost(system::FileLock::Mode mode);
  void WaitForQuiet() const;
  absl::StatusOr<TaskOutcome> RunStep(const v1::Step& step);
  absl::StatusOr<TaskOutcome> Launch(const v1::Task& task, TaskContext context) const;
  absl::StatusOr<TaskOutcome> Build(const v1::Build& build, const TaskContext& context);
  absl::Status Unpack(const v1::Source& source, const std::filesystem::path& workspace);
  bool Abandoned() const { return !inbox_.Holds(lease_); }
  void Send(v1::Report report, std::string collected = "");
  void SendLog(std::string log, std::string phase = "");
  void SendResult(const v1::Step& step, TaskOutcome outcome);

  WorkerOptions options_;
  BuildCache cache_;
  HostLock host_lock_;
  Inbox& inbox_;
  Outbox& outbox_;
  v1::Lease lease_;
  LogFilter log_;
  Repeater repeater_;
  std::set<std::string> failed_groups_;
};

}  // namespace perflab::agent
