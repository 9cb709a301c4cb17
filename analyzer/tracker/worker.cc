#include "analyzer/tracker/worker.h"

#include "absl/time/clock.h"
#include "analyzer/controller_client/errors.h"
#include "common/protocol/backoff.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kFirstPause = absl::Seconds(1);
constexpr absl::Duration kLongestPause = absl::Minutes(1);

}  // namespace

void Worker::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
}

void Worker::Tick(absl::Time now) {
  std::unique_lock lock(mutex_);
  // Being woken does not cut short the pause after a failure.
  const bool is_due = due_ <= now || (woken_ && failures_ == 0);
  if (working_ || !is_due) return;
  working_ = true;
  lock.unlock();
  thread_ = std::async(std::launch::async, &Worker::Run, this);
}

bool Worker::IsWorking() const {
  const std::lock_guard lock(mutex_);
  return working_;
}

void Worker::Run() {
  std::unique_lock lock(mutex_);
  do {
    woken_ = false;
    lock.unlock();
    const absl::StatusOr<absl::Time> next = work_();
    const bool failed = !next.ok() && !IsLostRace(next.status());
    const uint32_t failures = failed ? failures_ + 1 : 0;
    listener_(next.status(), failures);
    lock.lock();
    failures_ = failures;
    due_ = next.value_or(absl::Now() + protocol::Backoff(failures, kFirstPause, kLongestPause));
  } while (woken_ && failures_ == 0);
  working_ = false;
}

}  // namespace perflab::analyzer
