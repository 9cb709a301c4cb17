#pragma once

#include <cstdint>

#include "controller/store/store.h"
#include "perflab/v1/admin.pb.h"

namespace perflab::controller {

enum class TokenState : uint8_t { kValid, kUnknown, kRevoked, kExpired };

// The lab's tokens, known by their digests. Safe to share between threads.
class TokenRegistry {
 public:
  explicit TokenRegistry(Store& store) : store_(store) {}

  absl::StatusOr<TokenState> StateOf(const std::string& value) const;
  // Unless the token is valid, the Unauthenticated error to send to its holder.
  absl::StatusOr<v1::Caller> HolderOf(const std::string& value) const;

  // Empty if it is unknown.
  absl::StatusOr<std::optional<v1::Token>> Find(const std::string& value) const;

  // Makes `value` a token.
  absl::StatusOr<v1::Token> Create(const v1::CreateTokenRequest& request, const std::string& value,
                                   const std::string& actor);

  // Adds a machine's token to `batch`, and takes a use from `caller_token` if that is a join token.
  // Enrolments must take turns.
  absl::Status Enroll(const std::string& caller_token, const std::string& value,
                      const v1::Machine& machine, Batch& batch);

  absl::StatusOr<v1::Token> Revoke(uint64_t id, const std::string& actor);
  absl::Status RevokeMachine(uint64_t machine, Batch& batch) const;

  // Oldest first.
  absl::StatusOr<std::vector<v1::Token>> All() const;

 private:
  absl::StatusOr<v1::Token> Add(v1::Token token, const std::string& value, Batch& batch);
  absl::StatusOr<std::optional<v1::Token>> RevokeIf(
      const std::function<bool(const v1::Token&)>& chosen, Batch& batch) const;

  Store& store_;
};

}  // namespace perflab::controller
