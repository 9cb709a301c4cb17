#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace perflab::system {

// Calls `work(index)` for each index under `count`, on up to `most_threads` of the cores at once.
template <typename Work>
void ParallelFor(size_t count, size_t most_threads, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto work_until_done = [&] {
    for (size_t at = next++; at < count; at = next++) work(at);
  };
  const size_t threads =
      std::min({size_t{std::thread::hardware_concurrency()}, count, most_threads});
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads)
    helpers.push_back(std::async(std::launch::async, work_until_done));
  work_until_done();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace perflab::system
