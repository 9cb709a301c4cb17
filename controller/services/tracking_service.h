#pragma once

#include <grpcpp/impl/service_type.h>
#include <memory>

#include "controller/lab/watcher.h"
#include "controller/services/open_calls.h"

namespace perflab::controller {

// perflab.v1.Tracking. The arguments must outlive it.
std::unique_ptr<grpc::Service> NewTrackingService(LabState& lab, OpenCalls& calls,
                                                  Watcher& watcher);

}  // namespace perflab::controller
