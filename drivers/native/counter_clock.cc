// A library that is preloaded into a benchmark, and makes its clocks count instructions. A harness
// then leaves out its own start and its paused timers, exactly as it does for time.
//
// PERFLAB_CLOCK_SCALE is how many nanoseconds one instruction is. PERFLAB_FILES/clock.txt is made
// when the program ends, if it has read the clock and the counter ran all the while. Tests count
// another event, which PERFLAB_CLOCK_EVENT gives as "TYPE CONFIG".

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace {

constexpr uint64_t kSecond = 1'000'000'000;

struct Reading {
  uint64_t count = 0;
  uint64_t enabled_ns = 0;
  uint64_t running_ns = 0;
};

// NOLINTBEGIN(concurrency-mt-unsafe): these run before the program's threads, or after them.
class Counter {
 public:
  Counter() noexcept {
    perf_event_attr event = {};
    event.size = sizeof event;
    event.type = PERF_TYPE_HARDWARE;
    event.config = PERF_COUNT_HW_INSTRUCTIONS;
    if (char* other = std::getenv("PERFLAB_CLOCK_EVENT")) {
      event.type = static_cast<uint32_t>(std::strtoul(other, &other, 10));
      event.config = std::strtoul(other, nullptr, 10);
    }
    event.exclude_kernel = 1;
    event.exclude_hv = 1;
    event.inherit = 1;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    descriptor_ =
        static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (const char* scale = std::getenv("PERFLAB_CLOCK_SCALE"))
      scale_ = std::strtoul(scale, nullptr, 10);
  }
  Counter(const Counter&) = delete;

  ~Counter() {
    Reading last;
    const char* folder = std::getenv("PERFLAB_FILES");
    // It also stops running on a processor's other kind of core.
    if (!was_read_ || folder == nullptr || !Read(last) || last.running_ns != last.enabled_ns)
      return;
    std::array<char, 4096> path = {};
    if (std::snprintf(path.data(), path.size(), "%s/clock.txt", folder) > 0)
      close(creat(path.data(), S_IRUSR | S_IWUSR));
  }

  bool Tell(timespec& time) {
    Reading now;
    if (!Read(now)) return false;
    was_read_ = true;
    time.tv_sec = static_cast<time_t>(now.count * scale_ / kSecond);
    time.tv_nsec = static_cast<int64_t>(now.count * scale_ % kSecond);
    return true;
  }

 private:
  bool Read(Reading& reading) const {
    return descriptor_ > 0 && read(descriptor_, &reading, sizeof reading) == sizeof reading;
  }

  int descriptor_ = 0;  // Also before the constructor has run.
  uint64_t scale_ = 1;
  bool was_read_ = false;
};
// NOLINTEND(concurrency-mt-unsafe)

Counter counter;

}  // namespace

int CountedTime(clockid_t clock, timespec* time) noexcept asm("clock_gettime");
int CountedTime(clockid_t clock, timespec* time) noexcept {
  if (clock != CLOCK_REALTIME && counter.Tell(*time)) return 0;
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}
