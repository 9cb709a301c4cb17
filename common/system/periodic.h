#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace perflab::system {

// Calls `work` on a thread of its own after each `interval`, until the returned thread is
// destroyed.
inline std::jthread RunPeriodically(std::chrono::milliseconds interval,
                                    std::function<void()> work) {
  return std::jthread([interval, work = std::move(work)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never_notified;
    std::unique_lock lock(mutex);
    while (!never_notified.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      work();
    }
  });
}

}  // namespace perflab::system
