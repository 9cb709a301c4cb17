#include "common/rpc/connection.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/protocol/json.h"
#include "common/rpc/secrets.h"
#include "common/status/status.h"

namespace perflab::rpc {

absl::StatusOr<v1::Connection> LoadConnection(const std::filesystem::path& path) {
  v1::Connection connection;
  ASSIGN_OR_RETURN(const bool exists, ReadJsonFileIfExists(path, connection));
  if (!exists) {
    return absl::UnavailableError(absl::StrCat(
        "no lab to connect to: ", path.string(), " does not exist; start a lab with `perflab up`, ",
        "or name its connection file with --connection or PERFLAB_CONNECTION"));
  }
  if (connection.controller().empty() ||
      !absl::StrContains(connection.certificate_authority(), "BEGIN CERTIFICATE") ||
      !std::ranges::all_of(connection.token(), absl::ascii_isgraph)) {
    return BadInput(path.string(), ": not a connection file, which needs \"controller\", ",
                    R"("certificate_authority" and "token"; copy one from the lab's data folder)");
  }
  if (connection.server_key().empty()) return connection;
  RETURN_IF_ERROR(WithContext(
      path.string(), CheckKeyPair("its \"server_certificate\"", connection.server_certificate(),
                                  "its \"server_key\"", connection.server_key())));
  return connection;
}

std::string ToJoinCode(const v1::Connection& connection) {
  return absl::WebSafeBase64Escape(connection.SerializeAsString());
}

absl::StatusOr<v1::Connection> FromJoinCode(const std::string& code) {
  std::string bytes;
  v1::Connection connection;
  if (absl::WebSafeBase64Unescape(code, &bytes) && connection.ParseFromString(bytes) &&
      !connection.token().empty() && std::ranges::all_of(connection.token(), absl::ascii_isgraph)) {
    return connection;
  }
  return BadInput("the join code is cut short or changed; paste the whole command again");
}

}  // namespace perflab::rpc
