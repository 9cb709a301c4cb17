// The analyzer's gRPC service, which can share a controller's port or have its own.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "analyzer/report/public_site.h"
#include "common/grpc_client/client.h"

namespace perflab::analyzer {

// perflab.v1.Analyzer, and what an analyzer does on its own. Calls wait for Connect, since a
// controller on the same port has no address until that port is open.
class Service {
 public:
  static std::unique_ptr<Service> Create();
  virtual ~Service() = default;

  virtual grpc::Service* grpc_service() = 0;

  // `controller` has an analyzer's token. Must be called once.
  virtual absl::Status Connect(const rpc::Client& controller, const PublicSite& site) = 0;

  // Detects and files whenever this analyzer leads. `authority` is the lab's certificate.
  virtual void StartTracking(const std::string& authority) = 0;

  // Also cuts short whatever is being read from the controller.
  virtual void Stop() = 0;
};

}  // namespace perflab::analyzer
