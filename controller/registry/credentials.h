// The certificate and tokens that a lab makes for itself on its first start.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/rpc/secrets.h"
#include "controller/registry/token_registry.h"
#include "perflab/v1/access.pb.h"

namespace perflab::controller {

struct Credentials {
  // Reads each from its file in `folder`. One that is missing, revoked, expired or used up is made
  // anew, which is how an admin who has lost all access gets it back.
  static absl::StatusOr<Credentials> LoadOrCreate(const std::filesystem::path& folder,
                                                  TokenRegistry& tokens);

  rpc::Certificates certificates;
  std::string admin_token;
  std::string join_token;
  std::string analyzer_token;
};

}  // namespace perflab::controller
