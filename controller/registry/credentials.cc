#include "controller/registry/credentials.h"

#include <tuple>

#include "absl/strings/ascii.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "controller/store/audit.h"
#include "model/display_text.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kOwnJoinLifetime = absl::Hours(7 * 24);
constexpr uint32_t kOwnJoinUses = 100;

absl::StatusOr<std::string> LoadToken(const std::filesystem::path& folder, v1::Role role,
                                      TokenRegistry& tokens) {
  const std::string name = model::EnumText(role);
  const std::filesystem::path file = folder / (name + ".token");
  std::string old(absl::StripAsciiWhitespace(system::ReadFile(file, system::kMiB).value_or("")));
  ASSIGN_OR_RETURN(const std::optional<v1::Token> known, tokens.Find(old));
  const bool is_valid = tokens.StateOf(old).value_or(TokenState::kUnknown) == TokenState::kValid;
  if (is_valid && (role != v1::ROLE_JOIN || known->uses_left() > 0)) return old;
  v1::CreateTokenRequest request;
  request.mutable_holder()->set_role(role);
  request.mutable_holder()->set_name(name);
  if (role == v1::ROLE_JOIN) {
    *request.mutable_lifetime() = protocol::ToProto(kOwnJoinLifetime);
    request.set_uses(kOwnJoinUses);
  }
  ASSIGN_OR_RETURN(std::string token, rpc::NewToken());
  RETURN_IF_ERROR(tokens.Create(request, token, kControllerActor).status());
  RETURN_IF_ERROR(system::WriteFile(file, token + "\n", system::Access::kOwnerOnly));
  return token;
}

absl::StatusOr<rpc::Certificates> LoadCertificates(const std::filesystem::path& folder) {
  const std::filesystem::path authority = folder / "authority.pem";
  if (!std::filesystem::exists(authority)) {
    ASSIGN_OR_RETURN(const rpc::Certificates made, rpc::NewCertificates());
    RETURN_IF_ERROR(
        system::WriteFile(folder / "server.key", made.server_key, system::Access::kOwnerOnly));
    RETURN_IF_ERROR(system::WriteFile(folder / "server.pem", made.server));
    // Last, because it marks the set as whole.
    RETURN_IF_ERROR(system::WriteFile(authority, made.authority));
  }
  rpc::Certificates loaded;
  ASSIGN_OR_RETURN(loaded.authority, system::ReadFile(authority, system::kMiB));
  ASSIGN_OR_RETURN(loaded.server, system::ReadFile(folder / "server.pem", system::kMiB));
  ASSIGN_OR_RETURN(loaded.server_key, system::ReadFile(folder / "server.key", system::kMiB));
  const absl::Status pair = rpc::CheckKeyPair((folder / "server.pem").string(), loaded.server,
                                              (folder / "server.key").string(), loaded.server_key);
  if (!pair.ok()) return BadInput(pair.message(), "; bring it back from a backup's secrets folder");
  if (!rpc::IsCertificate(loaded.authority))
    return BadInput(authority.string(), " is not a certificate; bring it back from a backup");
  return loaded;
}

}  // namespace

absl::StatusOr<Credentials> Credentials::LoadOrCreate(const std::filesystem::path& folder,
                                                      TokenRegistry& tokens) {
  RETURN_IF_ERROR(system::MakeFolder(folder));
  Credentials credentials;
  ASSIGN_OR_RETURN(credentials.certificates, LoadCertificates(folder));
  ASSIGN_OR_RETURN(credentials.admin_token, LoadToken(folder, v1::ROLE_ADMIN, tokens));
  ASSIGN_OR_RETURN(credentials.join_token, LoadToken(folder, v1::ROLE_JOIN, tokens));
  ASSIGN_OR_RETURN(credentials.analyzer_token, LoadToken(folder, v1::ROLE_ANALYZER, tokens));
  return credentials;
}

}  // namespace perflab::controller
