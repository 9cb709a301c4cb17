#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <array>
#include <atomic>
#include <list>
#include <thread>
#include <vector>
#include "common/system/descriptor.h"

namespace perflab::test {

// Passes loopback connections on to a port, and can cut them all.
class Relay {
 public:
  explicit Relay(int target) : target_(target) {
    sockaddr_in address = Loopback(0);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 16) != 0 ||
        getsockname(listener_.get(), generic, &size) != 0) {
      throw std::runtime_error("the relay cannot listen");
    }
    port_ = ntohs(address.sin_port);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) Turn();
    });
  }

  int port() const { return port_; }
  void Cut() { cut_ = true; }

 private:
  using Pair = std::array<system::Descriptor, 2>;

  static sockaddr_in Loopback(int port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }

  static system::Descriptor NewSocket(int flags = 0) {
    return system::Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  }

  // False once the connection has ended.
  static bool Pass(const system::Descriptor& from, const system::Descriptor& to) {
    std::array<char, 16384> bytes;
    const ssize_t count = recv(from.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    return count < 0 ? errno == EAGAIN
                     : count > 0 && send(to.get(), bytes.data(), count, MSG_NOSIGNAL) == count;
  }

  void Turn() {
    std::vector<pollfd> watched = {{.fd = listener_.get(), .events = POLLIN}};
    for (const Pair& pair : pairs_) {
      for (const system::Descriptor& end : pair)
        watched.push_back({.fd = end.get(), .events = POLLIN});
    }
    poll(watched.data(), watched.size(), 20);
    if (cut_.exchange(false)) pairs_.clear();
    pairs_.remove_if(
        [](const Pair& pair) { return !Pass(pair[0], pair[1]) || !Pass(pair[1], pair[0]); });
    if (watched[0].revents == 0) return;
    Pair pair = {system::Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)),
                 NewSocket()};
    const sockaddr_in address = Loopback(target_);
    if (connect(pair[1].get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      pairs_.push_back(std::move(pair));
  }

  int target_;
  int port_ = 0;
  system::Descriptor listener_ = NewSocket(SOCK_NONBLOCK);
  std::list<Pair> pairs_;
  std::atomic<bool> cut_ = false;
  std::jthread thread_;
};

}  // namespace perflab::test
