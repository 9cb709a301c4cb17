#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <stdexcept>

#include "common/system/descriptor.h"

namespace perflab::test {

inline sockaddr_in LoopbackAddress(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// A loopback port that takes connections and never answers, until it is destroyed.
class SilentServer {
 public:
  explicit SilentServer(int port = 0) {
    const int on = 1;
    setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    sockaddr_in address = LoopbackAddress(port);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 16) != 0 ||
        getsockname(listener_.get(), generic, &size) != 0)
      throw std::runtime_error("cannot listen");
    port_ = ntohs(address.sin_port);
  }

  int port() const { return port_; }

  bool HasCaller() const {
    pollfd waiting = {.fd = listener_.get(), .events = POLLIN};
    return poll(&waiting, 1, 0) > 0;
  }

 private:
  system::Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  int port_ = 0;
};

}  // namespace perflab::test
