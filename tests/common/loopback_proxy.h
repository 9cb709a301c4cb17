// An HTTP proxy on 127.0.0.1 that leads to one server, whichever it is asked for.
#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/rpc/address.h"
#include "tests/support/testing.h"

namespace perflab::test {

// Serves one connection at a time.
class LoopbackProxy {
 public:
  enum class Manner : uint8_t { kForwards, kWantsLogin, kHangsUp, kStalls };

  explicit LoopbackProxy(const rpc::Address& server, Manner manner = Manner::kForwards)
      : server_(SocketAddress(server)), manner_(manner) {
    sockaddr_in own = SocketAddress({.host = "127.0.0.1", .port = 0});
    socklen_t size = sizeof own;
    auto* const generic = reinterpret_cast<sockaddr*>(&own);
    if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 8) != 0 ||
        getsockname(listener_.get(), generic, &size) != 0) {
      throw std::runtime_error("cannot listen: " + system::ErrnoText());
    }
    address_ = absl::StrCat("127.0.0.1:", ntohs(own.sin_port));
    thread_ = std::jthread([this] {
      for (int client = 0; (client = accept(listener_.get(), nullptr, nullptr)) >= 0;)
        Serve(system::Descriptor(client));
    });
  }
  ~LoopbackProxy() { shutdown(listener_.get(), SHUT_RDWR); }

  const std::string& address() const { return address_; }

  // Of each request, what it could read up to the end of the headers.
  std::vector<std::string> Seen() {
    const std::lock_guard lock(mutex_);
    return seen_;
  }

 private:
  static sockaddr_in SocketAddress(const rpc::Address& address) {
    sockaddr_in made = {.sin_family = AF_INET, .sin_port = htons(address.port)};
    inet_pton(AF_INET, address.host.c_str(), &made.sin_addr);
    return made;
  }

  // Until either side closes.
  static void Join(const system::Descriptor& one, const system::Descriptor& other) {
    std::array<pollfd, 2> ends = {{{one.get(), POLLIN}, {other.get(), POLLIN}}};
    std::array<char, 4096> bytes = {};
    while (poll(ends.data(), ends.size(), -1) > 0) {
      const bool forth = ends[0].revents != 0;
      const int64_t count = (forth ? one : other).Read(bytes);
      if (count <= 0) return;
      (forth ? other : one).WriteAll({bytes.data(), static_cast<size_t>(count)});
    }
  }

  void Serve(const system::Descriptor& client) {
    std::string head;
    std::array<char, 1> byte = {};
    while (!head.ends_with("\r\n\r\n") && client.Read(byte) == 1) head += byte[0];
    {
      const std::lock_guard lock(mutex_);
      seen_.push_back(head);
    }
    if (manner_ == Manner::kWantsLogin) client.WriteAll("HTTP/1.1 407 Log in\r\n\r\n");
    while (manner_ == Manner::kStalls && client.Read(byte) == 1) continue;
    if (manner_ != Manner::kForwards) return;
    const system::Descriptor server(socket(AF_INET, SOCK_STREAM, 0));
    if (connect(server.get(), reinterpret_cast<sockaddr*>(&server_), sizeof server_) != 0) return;
    if (head.starts_with("CONNECT ")) {
      client.WriteAll("HTTP/1.1 200 Connected\r\nVia: proxy\r\n\r\n");
    } else {
      const size_t origin = head.find("http://");
      server.WriteAll(head.erase(origin, head.find('/', head.find("//") + 2) - origin));
    }
    Join(client, server);
  }

  sockaddr_in server_;
  Manner manner_;
  system::Descriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
  std::string address_;
  std::mutex mutex_;
  std::vector<std::string> seen_;
  std::jthread thread_;
};

}  // namespace perflab::test
