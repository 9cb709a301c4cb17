#include "common/http/slow_clients.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <vector>

#include "common/protocol/time.h"
#include "common/system/periodic.h"

namespace perflab::http {
namespace {

constexpr int64_t kLongWaitMs = 10'000;
constexpr int64_t kShortWaitMs = 1000;
constexpr std::chrono::milliseconds kCheckInterval(250);

int64_t NowMs() { return absl::ToUnixMillis(protocol::SteadyNow()); }

}  // namespace

SlowClients::Connection::Connection(int socket) : socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
  SetWaitingForClient(true);
}

void SlowClients::Connection::SetWaitingForClient(bool waiting) {
  waiting_since_ms_ = waiting ? NowMs() : 0;
}

bool SlowClients::Connection::HasHungUp() const {
  pollfd state = {.fd = socket_.get(), .events = POLLRDHUP};
  return poll(&state, 1, 0) > 0;
}

SlowClients::SlowClients(size_t tolerated)
    : tolerated_(tolerated),
      thread_(system::RunPeriodically(kCheckInterval, [this] { HangUpOnOverdue(); })) {}

std::shared_ptr<SlowClients::Connection> SlowClients::Watch(int socket) {
  auto connection = std::make_shared<Connection>(socket);
  const std::lock_guard lock(mutex_);
  connections_.push_back(connection);
  return connection;
}

void SlowClients::HangUpOnOverdue() {
  const std::lock_guard lock(mutex_);
  std::erase_if(connections_, [](const auto& one) { return one.expired(); });
  std::vector<std::pair<std::shared_ptr<Connection>, int64_t>> waiting;
  for (const std::weak_ptr<Connection>& one : connections_) {
    std::shared_ptr<Connection> connection = one.lock();
    const int64_t since = connection == nullptr ? 0 : connection->waiting_since_ms_.load();
    if (since != 0) waiting.emplace_back(std::move(connection), since);
  }
  const int64_t longest = waiting.size() > tolerated_ ? kShortWaitMs : kLongWaitMs;
  for (const auto& [connection, since] : waiting) {
    if (NowMs() - since > longest) shutdown(connection->socket_.get(), SHUT_RDWR);
  }
}

}  // namespace perflab::http
