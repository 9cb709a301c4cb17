#pragma once

#include <grpcpp/server_context.h>
#include <list>
#include <mutex>
#include "controller/registry/token_registry.h"

namespace perflab::controller {

// The streams that are open, so that they can be ended. Safe to share between threads.
class OpenCalls {
 public:
  enum class Length : uint8_t { kFinite, kEndless };

  explicit OpenCalls(const TokenRegistry& tokens) : tokens_(tokens) {}

  // Runs a stream's handler. If its token stops being valid meanwhile, the call is cancelled.
  grpc::Status Serve(grpc::ServerContext& context, Length length,
                     const std::function<absl::Status()>& handler);

  // To be called after a revocation, and every second or so for expiry.
  void EndUnauthenticated();

  // Ends the calls that would otherwise hold up a shutdown, now and from now on.
  void EndEndless();

 private:
  struct Call {
    grpc::ServerContext* context;
    std::string token;
    Length length;
  };

  const TokenRegistry& tokens_;
  std::mutex mutex_;
  std::list<Call> calls_;
  bool stopping_ = false;
};

}  // namespace perflab::controller
