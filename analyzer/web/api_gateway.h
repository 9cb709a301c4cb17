// The gRPC API over HTTP, mapped from the protos. docs/reference/http-api.md describes the mapping.

#pragma once

#include <stop_token>
#include "common/grpc_client/client.h"
#include "common/http/server.h"

namespace perflab::analyzer {

constexpr absl::string_view kApiPrefix = "/api/v1/";

// The lab's services, with somebody's token.
struct LabServices {
  LabServices WithToken(const std::string& token) const {
    return {controller.WithToken(token), analyzer.WithToken(token)};
  }

  rpc::Client controller;
  rpc::Client analyzer;
};

// Makes the call that the request's path names. `stop` ends a stream.
absl::StatusOr<http::Response> CallApi(const LabServices& services, const http::Request& request,
                                       bool read_only, const std::stop_token& stop);

}  // namespace perflab::analyzer
