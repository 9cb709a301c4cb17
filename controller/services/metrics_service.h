#pragma once

#include <memory>
#include "common/http/server.h"
#include "controller/lab/lab_state.h"

namespace perflab::controller {

// Serves GET /metrics over TLS, to tokens that may read. `lab` must outlive the server.
absl::StatusOr<std::unique_ptr<http::Server>> ServeMetrics(LabState& lab,
                                                           const rpc::Address& listen);

}  // namespace perflab::controller
