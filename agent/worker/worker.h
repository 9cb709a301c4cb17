#pragma once

#include <optional>

#include "agent/inbox.h"
#include "agent/outbox.h"
#include "agent/worker/host_lock.h"
#include "agent/worker/job_runner.h"
#include "agent/worker/worker_options.h"
#include "agent/workspaces/build_cache.h"

namespace perflab::agent {

// Carries out the inbox's stages and load orders, and reports to the outbox, connected or not.
class Worker {
 public:
  Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox);

  // Returns once the inbox is closed, or there has been no work for too long.
  void Run();

 private:
  void StartJob(const v1::Lease& lease);
  void ServeLoadOrder(const v1::LoadOrder& order);
  void TrimCache();
  bool IsIdle() const;

  WorkerOptions options_;
  BuildCache cache_;
  HostLock host_lock_;
  Inbox& inbox_;
  Outbox& outbox_;
  std::optional<JobRunner> job_;  // The latest one.
  v1::Lease load_lease_;          // The other machine's job that it last made load for.
};

}  // namespace perflab::agent
