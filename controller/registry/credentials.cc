#include "controller/registry/credentials.h"

#include <tuple>

#include "absl/strings/ascii.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::controller {
namespace {

absl::StatusOr<std::string> LoadToken(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) {
    ASSIGN_OR_RETURN(const std::string token, rpc::NewToken());
    RETURN_IF_ERROR(system::WriteFile(file, token + "\n", system::Access::kOwnerOnly));
  }
  ASSIGN_OR_RETURN(const std::string text, system::ReadFile(file, system::kMiB));
  return std::string(absl::StripAsciiWhitespace(text));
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
  return loaded;
}

}  // namespace

absl::StatusOr<Credentials> Credentials::LoadOrCreate(const std::filesystem::path& folder) {
  RETURN_IF_ERROR(system::MakeFolder(folder));
  Credentials credentials;
  ASSIGN_OR_RETURN(credentials.certificates, LoadCertificates(folder));
  ASSIGN_OR_RETURN(credentials.admin_token, LoadToken(folder / "admin.token"));
  ASSIGN_OR_RETURN(credentials.join_token, LoadToken(folder / "join.token"));
  ASSIGN_OR_RETURN(credentials.analyzer_token, LoadToken(folder / "analyzer.token"));
  return credentials;
}

std::optional<v1::Caller> Credentials::HolderOf(const std::string& token) const {
  // Digests are compared, so that the time taken says nothing of the token.
  const std::string digest = rpc::Digest(token);
  for (const auto& [own, role, name] :
       {std::tuple(&admin_token, v1::ROLE_ADMIN, "admin"),
        std::tuple(&join_token, v1::ROLE_JOIN, "join"),
        std::tuple(&analyzer_token, v1::ROLE_ANALYZER, "analyzer")}) {
    if (rpc::Digest(*own) != digest) continue;
    v1::Caller caller;
    caller.set_role(role);
    caller.set_name(name);
    return caller;
  }
  return std::nullopt;
}

}  // namespace perflab::controller
