#pragma once

#include <memory>
#include <thread>

#include "common/rpc/address.h"

namespace httplib {
class Server;
}

namespace perflab::cli {

// A lab's HTTP port, which answers GET /healthz and nothing else. It serves until destroyed.
class HealthPage {
 public:
  static absl::StatusOr<std::unique_ptr<HealthPage>> Start(rpc::Address listen);
  ~HealthPage();

  // With the port that was chosen, if 0 was asked for.
  const rpc::Address& address() const { return address_; }

 private:
  HealthPage();

  std::unique_ptr<httplib::Server> server_;
  rpc::Address address_;
  std::jthread thread_;
};

}  // namespace perflab::cli
