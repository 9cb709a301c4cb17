// The gRPC API over HTTP, mapped from the protos. docs/web.md describes the mapping.

#pragma once

#include <google/protobuf/message.h>
#include <stop_token>
#include "common/http/server.h"
#include "common/grpc_client/client.h"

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

// Sets the fields that a query names, as in "stored.base.revision.name=v1".
absl::Status ReadQuery(const std::multimap<std::string, std::string>& query,
                       google::protobuf::Message& message);

}  // namespace perflab::analyzer
