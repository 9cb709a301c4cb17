#include <iostream>
#include "absl/time/clock.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"
#include "common/protocol/json.h"
#include "common/protocol/time.h"
#include "common/rpc/connection.h"

namespace perflab::cli {
namespace {

std::vector<output::Field> TokenFields(const v1::Token& token) {
  const bool has_use_limit = token.holder().role() == v1::ROLE_JOIN;

  std::string state = "valid";
  if (has_use_limit && token.uses_left() == 0) state = "used up";
  if (token.has_expire_time() && protocol::FromProto(token.expire_time()) <= absl::Now())
    state = "expired";
  if (token.revoked()) state = "revoked";
  return {{token.id()},
          {token.holder().name()},
          {model::EnumText(token.holder().role())},
          {state},
          TimeField(token.create_time()),
          TimeFieldIf(token.has_expire_time(), token.expire_time()),
          {output::ValueIf(has_use_limit, uint64_t{token.uses_left()})}};
}

class TokenCommand : public Command {
 public:
  Usage Describe() override {
    return {"token",
            "Create, list or revoke the tokens of people, programs and machines",
            {"perflab token create --role uploader --name ci > ci.json   # a connection file",
             "perflab token create --role join --uses 5 --expires 2h     # a command; a file with "
             "--format json",
             "perflab token revoke 7"},
            Flags{{"action", "ACTION", "create, list or revoke", &action_, Presence::kRequired},
                  {"id", "ID", "The token to revoke", &id_},
                  {"--role", "ROLE", "admin, operator, uploader, viewer, analyzer or join", &role_},
                  {"--name", "NAME", "Whose it is, for runs and the audit log (default: the role)",
                   &name_},
                  {"--expires", "TIME", "How long it lasts (default: for ever, or 1d to join)",
                   &lifetime_},
                  {"--uses", "N", "How many machines a join token enrols (default: 1)", &uses_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    enum class Action : uint8_t { kCreate, kList, kRevoke };
    ASSIGN_OR_RETURN(const Action action, ParseChoice<Action>("action", action_,
                                                              {{"create", Action::kCreate},
                                                               {"list", Action::kList},
                                                               {"revoke", Action::kRevoke}}));
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    if (action == Action::kCreate) RETURN_IF_ERROR(Create(lab.controller()));
    if (action == Action::kList) RETURN_IF_ERROR(List(lab.controller()));
    if (action == Action::kRevoke) RETURN_IF_ERROR(Revoke(lab.controller()));
    return kExitDone;
  }

 private:
  absl::Status Create(const rpc::Client& controller) const {
    ASSIGN_OR_RETURN(const v1::Role role,
                     ParseEnum<v1::Role>("--role", role_,
                                         {v1::ROLE_ADMIN, v1::ROLE_OPERATOR, v1::ROLE_UPLOADER,
                                          v1::ROLE_VIEWER, v1::ROLE_ANALYZER, v1::ROLE_JOIN}));
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    v1::CreateTokenRequest request;
    request.mutable_holder()->set_role(role);
    request.mutable_holder()->set_name(name_.empty() ? model::EnumText(role) : name_);
    request.set_uses(static_cast<uint32_t>(std::min<uint64_t>(uses_, UINT32_MAX)));
    if (!lifetime_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration lifetime, ParseDuration("--expires", lifetime_));
      *request.mutable_lifetime() = protocol::ToProto(lifetime);
    }
    ASSIGN_OR_RETURN(const v1::CreateTokenResponse made,
                     controller.Call(&AdminStub::CreateToken, request));
    if (role == v1::ROLE_JOIN && destination.for_people()) {
      Say("Token ", made.token().id(), ". Paste this on the new machine; as root or an ",
          "administrator, add --service to keep it running:");
      std::cout << "perflab-agent --join " << rpc::ToJoinCode(made.connection()) << '\n';
    } else {
      Say("Token ", made.token().id(),
          ". Keep this connection file private; it cannot be shown again.");
      std::cout << rpc::ToJson(made.connection());
    }
    return absl::OkStatus();
  }

  absl::Status List(const rpc::Client& controller) const {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    output::Sheet sheet(destination, {{"id", "Token", output::Align::kRight},
                                      {"name", "Name"},
                                      {"role", "Role"},
                                      {"state", "State"},
                                      {"created", "Created"},
                                      {"expires", "Expires"},
                                      {"uses_left", "Uses Left", output::Align::kRight}});
    RETURN_IF_ERROR(controller.ForEachPage(&AdminStub::ListTokens, v1::ListTokensRequest(),
                                           [&](const v1::ListTokensResponse& page) {
                                             for (const v1::Token& token : page.tokens())
                                               sheet.Add(TokenFields(token));
                                             return true;
                                           }));
    sheet.Finish();
    return absl::OkStatus();
  }

  absl::Status Revoke(const rpc::Client& controller) const {
    if (id_ == 0) return BadInput("give the token's id, from `perflab token list`");
    v1::RevokeTokenRequest request;
    request.set_id(id_);
    ASSIGN_OR_RETURN(const v1::Token token, controller.Call(&AdminStub::RevokeToken, request));
    Say("Revoked token ", token.id(), " of ", token.holder().name(), ".");
    return absl::OkStatus();
  }

  FormatFlag format_;
  ConnectionFlag connection_;
  std::string action_;
  std::string role_;
  std::string name_;
  std::string lifetime_;
  uint64_t id_ = 0;
  uint64_t uses_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewToken() { return std::make_unique<TokenCommand>(); }

}  // namespace perflab::cli
