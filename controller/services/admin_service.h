#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>
#include "controller/lab/lab_state.h"
#include "controller/services/open_calls.h"

namespace perflab::controller {

// perflab.v1.Admin. `lab` and `calls` must outlive it.
std::unique_ptr<grpc::Service> NewAdminService(LabState& lab, OpenCalls& calls);

}  // namespace perflab::controller
