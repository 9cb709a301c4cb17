// The server's end: TLS, tokens, roles, health and reflection.
#pragma once

#include <grpcpp/server.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/rpc/address.h"
#include "perflab/v1/access.pb.h"

namespace perflab::rpc {

// Says who holds a token. Called from many threads, and may block.
using Authenticate = std::function<absl::StatusOr<v1::Caller>(const std::string& token)>;

struct ServerOptions {
  Address listen;
  std::string certificate;
  std::string key;
  Authenticate authenticate;
  std::vector<grpc::Service*> services;  // Must outlive the server.
};

// Serves until destroyed, which gives the calls in progress 20 seconds and then cancels them.
// No handler runs unless its method's `access` option admits the caller.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  ~Server();

  // With the port that was chosen, if 0 was asked for.
  const Address& address() const { return address_; }

 private:
  class AccessCheck;

  Server() = default;

  std::shared_ptr<AccessCheck> access_check_;
  std::unique_ptr<grpc::Server> server_;
  Address address_;
};

// The caller's bearer token, or empty.
std::string TokenOf(const grpc::ServerContext& context);

grpc::Status ToGrpc(const absl::Status& status);

// Ends a unary handler.
template <typename Response>
grpc::Status Reply(absl::StatusOr<Response> result, Response* response) {
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

// For a handler to return when its stream's reader has gone.
inline absl::Status StatusOfWrite(bool written) {
  return written ? absl::OkStatus() : absl::CancelledError("the caller went away");
}

// A function that writes one message to a handler's stream.
template <typename Message>
auto MessageSender(grpc::ServerWriter<Message>& writer) {
  return [&writer](const Message& message) { return StatusOfWrite(writer.Write(message)); };
}

}  // namespace perflab::rpc
