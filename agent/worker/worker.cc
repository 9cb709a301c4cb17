#include "agent/worker/worker.h"

#include <memory>
#include <utility>

#include "agent/lease.h"
#include "agent/worker/free_space.h"
#include "agent/worker/remote_load.h"
#include "common/protocol/time.h"
#include "common/system/log.h"

namespace perflab::agent {

Worker::Worker(WorkerOptions options, HostLock host_lock, Inbox& inbox, Outbox& outbox)
    : options_(std::move(options)),
      cache_(options_.builds),
      host_lock_(std::move(host_lock)),
      inbox_(inbox),
      outbox_(outbox) {}

void Worker::Run() {
  std::shared_ptr<void> awake;
  absl::Time last_worked = protocol::SteadyNow();
  while (!inbox_.closed()) {
    const std::optional<v1::Stage> stage = inbox_.Take();
    if (const std::optional<v1::LoadOrder> order = inbox_.loads().TakeOrder()) {
      if (awake == nullptr) awake = StayAwake();
      ServeLoadOrder(*order);
      last_worked = protocol::SteadyNow();
    }
    if (!stage) {
      if (!IsIdle()) continue;
      awake.reset();
      cache_.ReleaseAll();
      if (protocol::SteadyNow() - last_worked > options_.longest_idle) return;
      continue;
    }
    if (awake == nullptr) awake = StayAwake();
    if (!job_ || !SameLease(job_->lease(), stage->lease())) StartJob(stage->lease());
    const absl::Status ended = job_->RunStage(*stage);
    host_lock_.Release();
    last_worked = protocol::SteadyNow();
    job_->ReportStageEnd(*stage, ended);
  }
}

bool Worker::IsIdle() const {
  const bool holds_job = job_ && !job_->Abandoned();
  return !holds_job && outbox_.bytes() == 0 && !inbox_.loads().IsReserved();
}

void Worker::StartJob(const v1::Lease& lease) {
  job_.emplace(lease, options_, cache_, host_lock_, inbox_, outbox_);
  system::LogEvent(absl::StrCat("starting job ", lease.job_id()),
                   {{"action", "job.start"}, {"job", absl::StrCat(lease.job_id())}});
  TrimCache();
}

void Worker::TrimCache() {
  cache_.ReleaseAll();
  cache_.Trim(IsDiskFull(options_.data) ? CacheLimits() : options_.cache);
}

// It takes no host lock: the server's agent holds its own meanwhile, and may be on this host.
void Worker::ServeLoadOrder(const v1::LoadOrder& order) {
  const bool is_new_job = !SameLease(load_lease_, order.request().lease());
  load_lease_ = order.request().lease();
  if (is_new_job) TrimCache();
  const auto abandoned = [&] {
    return inbox_.closed() || !inbox_.loads().IsCurrentOrder(order.request());
  };
  const TaskContext context{.data = options_.data,
                            .scratch = options_.data / "scratch",
                            .user = options_.user,
                            .cpus = options_.cpus,
                            .timed = true,
                            .abandoned = abandoned};
  const FetchSource fetch = FetcherFor(options_.download, load_lease_, abandoned);
  v1::LoadResult result = RunLoadOrder(order, context, options_.controller_host, fetch, cache_);
  if (!abandoned()) inbox_.loads().SendResult(std::move(result));
}

}  // namespace perflab::agent
