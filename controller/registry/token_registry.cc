#include "controller/registry/token_registry.h"

#include <algorithm>
#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "config/validate.h"
#include "controller/store/audit.h"
#include "model/display_text.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kDefaultJoinLifetime = absl::Hours(24);

std::string TokenKey(const std::string& value) { return Key(Table::kToken, rpc::Digest(value)); }

// Kept apart from the token, so that an enrolment and a revocation never overwrite each other.
std::string UsesKey(uint64_t token) { return Key(Table::kTokenUse, token); }

std::string AuditTextOf(const v1::Token& token) {
  return absl::StrCat("token ", token.id(), " of ", token.holder().name(), " (",
                      model::EnumText(token.holder().role()), ")");
}

absl::StatusOr<v1::Token> WithUsesDeducted(const Store& store, v1::Token token) {
  if (token.uses_left() == 0) return token;
  ASSIGN_OR_RETURN(const auto uses, store.All<v1::Caller>(UsesKey(token.id())));
  token.set_uses_left(token.uses_left() - static_cast<uint32_t>(uses.size()));
  return token;
}

TokenState StateOfRecord(const std::optional<v1::Token>& token) {
  if (!token) return TokenState::kUnknown;
  if (token->revoked()) return TokenState::kRevoked;
  const bool expired =
      token->has_expire_time() && protocol::FromProto(token->expire_time()) <= absl::Now();
  return expired ? TokenState::kExpired : TokenState::kValid;
}

const char* WhyInvalid(TokenState state) {
  if (state == TokenState::kUnknown) return "the lab does not know this token";
  return state == TokenState::kRevoked ? "this token was revoked" : "this token has expired";
}

}  // namespace

absl::StatusOr<TokenState> TokenRegistry::StateOf(const std::string& value) const {
  ASSIGN_OR_RETURN(const auto token, store_.Find<v1::Token>(TokenKey(value)));
  return StateOfRecord(token);
}

absl::StatusOr<std::optional<v1::Token>> TokenRegistry::Find(const std::string& value) const {
  ASSIGN_OR_RETURN(std::optional<v1::Token> token, store_.Find<v1::Token>(TokenKey(value)));
  if (token) {
    ASSIGN_OR_RETURN(token, WithUsesDeducted(store_, *token));
  }
  return token;
}

absl::StatusOr<v1::Caller> TokenRegistry::HolderOf(const std::string& value) const {
  ASSIGN_OR_RETURN(const auto token, store_.Find<v1::Token>(TokenKey(value)));
  const TokenState state = StateOfRecord(token);
  if (state == TokenState::kValid) return token->holder();
  return absl::UnauthenticatedError(
      absl::StrCat(WhyInvalid(state), "; an admin can make one with `perflab token create`"));
}

absl::StatusOr<v1::Token> TokenRegistry::Add(v1::Token token, const std::string& value,
                                             Batch& batch) {
  ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("token"));
  token.set_id(id);
  *token.mutable_create_time() = protocol::ToProto(absl::Now());
  batch.Put(TokenKey(value), token);
  return token;
}

absl::StatusOr<v1::Token> TokenRegistry::Create(const v1::CreateTokenRequest& request,
                                                const std::string& value,
                                                const std::string& actor) {
  const v1::Role role = request.holder().role();
  RETURN_IF_ERROR(config::CheckName("token", request.holder().name()));
  if (!v1::Role_IsValid(role) || role == v1::ROLE_UNSPECIFIED || role == v1::ROLE_AGENT) {
    return BadInput(
        "a token's role is admin, operator, uploader, viewer, analyzer or join; an agent ",
        "gets its own by joining");
  }
  if (request.uses() > 0 && role != v1::ROLE_JOIN)
    return BadInput("only a join token counts its uses");
  v1::Token token;
  token.mutable_holder()->set_role(role);
  token.mutable_holder()->set_name(request.holder().name());
  if (role == v1::ROLE_JOIN) token.set_uses_left(std::max(request.uses(), 1U));
  if (request.has_lifetime() || role == v1::ROLE_JOIN) {
    *token.mutable_expire_time() = protocol::ToProto(
        absl::Now() +
        (request.has_lifetime() ? protocol::FromProto(request.lifetime()) : kDefaultJoinLifetime));
  }
  Batch batch;
  ASSIGN_OR_RETURN(token, Add(token, value, batch));
  RETURN_IF_ERROR(
      WriteAudited(store_, std::move(batch), actor, "token.create", AuditTextOf(token)));
  return token;
}

absl::Status TokenRegistry::Enroll(const std::string& caller_token, const std::string& value,
                                   const v1::Machine& machine, Batch& batch) {
  v1::Token token;
  token.mutable_holder()->set_role(v1::ROLE_AGENT);
  token.mutable_holder()->set_name(machine.name());
  token.mutable_holder()->set_machine_id(machine.id());
  ASSIGN_OR_RETURN(token, Add(token, value, batch));
  ASSIGN_OR_RETURN(const std::optional<v1::Token> join, Find(caller_token));
  if (!join || join->holder().role() != v1::ROLE_JOIN) return absl::OkStatus();
  if (join->uses_left() == 0) {
    return absl::UnauthenticatedError(
        "this join token is used up; an admin can make another with `perflab token create --role "
        "join`");
  }
  batch.Put(Key(Table::kTokenUse, join->id(), token.id()), token.holder());
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Token>> TokenRegistry::RevokeIf(
    const std::function<bool(const v1::Token&)>& chosen, Batch& batch) const {
  std::optional<v1::Token> last;
  RETURN_IF_ERROR(store_.Scan<v1::Token>(
      Key(Table::kToken), "", [&](absl::string_view digest, v1::Token token) {
        if (!chosen(token)) return true;
        token.set_revoked(true);
        batch.Put(absl::StrCat(Key(Table::kToken), digest), token);
        last = std::move(token);
        return true;
      }));
  return last;
}

absl::StatusOr<v1::Token> TokenRegistry::Revoke(uint64_t id, const std::string& actor) {
  Batch batch;
  ASSIGN_OR_RETURN(const auto token,
                   RevokeIf([&](const v1::Token& one) { return one.id() == id; }, batch));
  if (!token) return NotFound("there is no token ", id, "; `perflab token list` shows them");
  RETURN_IF_ERROR(
      WriteAudited(store_, std::move(batch), actor, "token.revoke", AuditTextOf(*token)));
  return WithUsesDeducted(store_, *token);
}

absl::Status TokenRegistry::RevokeMachine(uint64_t machine, Batch& batch) const {
  return RevokeIf([&](const v1::Token& one) { return one.holder().machine_id() == machine; }, batch)
      .status();
}

absl::StatusOr<std::vector<v1::Token>> TokenRegistry::All() const {
  ASSIGN_OR_RETURN(std::vector<v1::Token> tokens, store_.All<v1::Token>(Key(Table::kToken)));
  for (v1::Token& token : tokens) {
    ASSIGN_OR_RETURN(token, WithUsesDeducted(store_, token));
  }
  std::ranges::sort(tokens, std::less<>(), &v1::Token::id);
  return tokens;
}

}  // namespace perflab::controller
