#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "controller/lab/lab_state.h"
#include "controller/services/open_calls.h"

namespace perflab::controller {

// perflab.v1.Agents. `lab` must outlive it.
std::unique_ptr<grpc::Service> NewAgentsService(LabState& lab, OpenCalls& calls);

}  // namespace perflab::controller
