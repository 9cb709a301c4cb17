#include "common/system/stop.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "absl/time/clock.h"

namespace perflab::system {
namespace {

// Never read, so one byte leaves it readable for every waiter, for good.
std::array<int, 2> stop_pipe = {-1, -1};

}  // namespace

void CatchStopSignals() {
  if (stop_pipe[0] >= 0 || pipe(stop_pipe.data()) != 0) return;
  fcntl(stop_pipe[1], F_SETFL, O_NONBLOCK);
  struct sigaction action = {};
  action.sa_handler = [](int) { RequestStop(); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hang-up stays ignored.
  struct sigaction before = {};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

void RequestStop() {
  const int saved = errno;
  [[maybe_unused]] const ssize_t written = write(stop_pipe[1], "x", 1);
  errno = saved;
}

void StopWhenInputEnds() {
  std::thread([] {
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) continue;
    RequestStop();
  }).detach();
}

bool WaitForStop(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  do {
    const absl::Duration wait =
        std::clamp(deadline - absl::Now(), absl::ZeroDuration(), absl::Hours(1));
    pollfd readable = {.fd = stop_pipe[0], .events = POLLIN};
    if (poll(&readable, 1, static_cast<int>(absl::ToInt64Milliseconds(wait))) > 0) return true;
  } while (absl::Now() < deadline);
  return false;
}

}  // namespace perflab::system
