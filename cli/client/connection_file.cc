#include "cli/client/connection_file.h"

#include <string>
#include <system_error>

#include "common/rpc/connection.h"
#include "common/system/environment.h"

namespace perflab::cli {

std::filesystem::path LocalLabFile() { return system::UserFolder() / "up.json"; }

absl::StatusOr<v1::Connection> FindConnection(const std::filesystem::path& given) {
  if (!given.empty()) return rpc::LoadConnection(given);
  if (const std::string named = system::Environment("PERFLAB_CONNECTION"); !named.empty()) {
    return rpc::LoadConnection(named);
  }
  std::error_code ignored;
  if (std::filesystem::exists(LocalLabFile(), ignored)) return rpc::LoadConnection(LocalLabFile());
  return rpc::LoadConnection(system::UserFolder() / "connection.json");
}

}  // namespace perflab::cli
