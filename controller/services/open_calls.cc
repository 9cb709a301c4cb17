#include "controller/services/open_calls.h"

#include "absl/cleanup/cleanup.h"
#include "common/grpc_server/server.h"

namespace perflab::controller {

grpc::Status OpenCalls::Serve(grpc::ServerContext& context, Length length,
                              const std::function<absl::Status()>& handler) {
  std::unique_lock lock(mutex_);
  if (stopping_) return {grpc::UNAVAILABLE, "the controller is stopping"};
  const auto call = calls_.insert(calls_.end(), {&context, rpc::TokenOf(context), length});
  lock.unlock();
  const absl::Cleanup forget = [&] {
    lock.lock();
    calls_.erase(call);
  };
  return rpc::ToGrpc(handler());
}

void OpenCalls::EndUnauthenticated() {
  const std::lock_guard lock(mutex_);
  for (const Call& call : calls_) {
    const absl::StatusOr<TokenState> state = tokens_.StateOf(call.token);
    // A store that cannot be read is no reason to end a call.
    if (state.ok() && *state != TokenState::kValid) call.context->TryCancel();
  }
}

void OpenCalls::EndEndless() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  for (const Call& call : calls_) {
    if (call.length == Length::kEndless) call.context->TryCancel();
  }
}

}  // namespace perflab::controller
