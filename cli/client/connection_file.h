// Which connection file a command uses.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "perflab/v1/access.pb.h"

namespace perflab::cli {

// Where `perflab up` advertises itself while it runs. It is a file of its own, so that trying a
// local lab never overwrites the way to a team's.
std::filesystem::path LocalLabFile();

// Loads `given` if it is not empty, else $PERFLAB_CONNECTION, else LocalLabFile() if it exists,
// else the user's own connection.json.
absl::StatusOr<v1::Connection> FindConnection(const std::filesystem::path& given);

}  // namespace perflab::cli
