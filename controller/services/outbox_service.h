#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// perflab.v1.Outbox. `lab` must outlive it.
std::unique_ptr<grpc::Service> NewOutboxService(LabState& lab);

}  // namespace perflab::controller
