#pragma once

#include "common/grpc_client/client.h"
#include "common/http/server.h"

namespace perflab::analyzer {

// `perflab import`, for curl: the body is a file or a form of files, and the query says where they
// belong.
absl::StatusOr<http::Response> Upload(const rpc::Client& controller, const http::Request& request);

}  // namespace perflab::analyzer
