#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "agent/build_cache.h"
#include "agent/host_lock.h"
#include "agent/inbox.h"
#include "agent/outbox.h"
#include "agent/task_runner.h"

namespace perflab::agent {

// Saves a commit's archive as the file `to`. Unavailable or Cancelled means "try again".
using DownloadSource = std::function<absl::Status(const v1::FetchSourceRequest& request,
                                                  const std::filesystem::path& to)>;

struct WorkerOptions {
  std::filesystem::path data;
  size_t cached_builds = 0;
  DownloadSource download;
};

// Carries out the inbox's stages and reports to the outbox, connected or not.
class Worker {
 public:
  Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox);

  // Returns once the inbox is closed.
  void Run();

 private:
  void RunStage(const v1::Stage& stage);
  bool TakeHost(const v1::Step& step);
  TaskOutcome RunStep(const v1::Step& step);
  absl::StatusOr<TaskOutcome> Build(const v1::Build& build, const TaskContext& context);
  absl::Status Unpack(const v1::Source& source, const std::filesystem::path& workspace);
  bool Abandoned() const { return !inbox_.Holds(lease_); }
  void Send(v1::Report report, std::string collected = "");
  void SendLog(std::string log, std::string phase = "");

  WorkerOptions options_;
  BuildCache cache_;
  HostLock host_lock_;
  Inbox& inbox_;
  Outbox& outbox_;
  v1::Lease lease_;
};

}  // namespace perflab::agent
