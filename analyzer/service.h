#pragma once

#include <grpcpp/impl/service_type.h>

#include <future>
#include <memory>

#include "common/rpc/peer.h"

namespace perflab::analyzer {

// perflab.v1.Analyzer. Calls wait for `controller`, since a controller on the same port has no
// address until that port is open.
std::unique_ptr<grpc::Service> NewAnalyzerService(std::shared_future<rpc::Peer> controller);

}  // namespace perflab::analyzer
