// The certificate and tokens that a lab makes for itself on its first start.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/rpc/secrets.h"
#include "perflab/v1/access.pb.h"

namespace perflab::controller {

struct Credentials {
  // Reads each from its file in `folder`, making those that are missing. So deleting a token's file
  // and restarting replaces that token.
  static absl::StatusOr<Credentials> LoadOrCreate(const std::filesystem::path& folder);

  // Who holds `token`, if it is one of these.
  std::optional<v1::Caller> HolderOf(const std::string& token) const;

  rpc::Certificates certificates;
  std::string admin_token;
  std::string join_token;
  std::string analyzer_token;
};

}  // namespace perflab::controller
