// Background work that runs when it is woken or due, and backs off after failures.
#pragma once

#include <functional>
#include <future>
#include <mutex>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace perflab::analyzer {

// Does one kind of work for one project, on a thread that lasts only while there is some. After a
// failure it waits, and twice as long after each next one. Destroying it waits for the work.
class Worker {
 public:
  // Says when it is next due if nothing changes.
  using Work = std::function<absl::StatusOr<absl::Time>()>;
  // Hears of each outcome, and how many in a row have been failures.
  using Listener = std::function<void(const absl::Status& outcome, uint32_t failures)>;

  Worker(Work work, Listener listener) : work_(std::move(work)), listener_(std::move(listener)) {}

  // These three are for one thread.

  // Something has changed, so the work is due, even if it is under way.
  void Wake();
  // Starts the work if it is due by `now`.
  void Tick(absl::Time now);
  bool IsWorking() const;

 private:
  void Run();

  const Work work_;
  const Listener listener_;
  mutable std::mutex mutex_;
  bool woken_ = false;
  bool working_ = false;
  uint32_t failures_ = 0;
  absl::Time due_ = absl::InfiniteFuture();
  std::future<void> thread_;  // Last, since it refers to the others.
};

}  // namespace perflab::analyzer
