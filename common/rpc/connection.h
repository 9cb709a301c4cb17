// Connection files.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "perflab/v1/access.pb.h"

namespace perflab::rpc {

// The name in every lab's certificate. A lab's authority signs nothing else.
constexpr const char* kServerName = "perflab";

absl::StatusOr<v1::Connection> LoadConnection(const std::filesystem::path& path);

// Loads `given` if it is not empty, else $PERFLAB_CONNECTION, else LocalLabFile() if it exists,
// else the user's own connection.json.
absl::StatusOr<v1::Connection> FindConnection(const std::filesystem::path& given);

// A connection as one word, to paste into a command.
std::string ToJoinCode(const v1::Connection& connection);
absl::StatusOr<v1::Connection> FromJoinCode(const std::string& code);

// Where `perflab up` advertises itself while it runs. It is a file of its own, so that trying a
// local lab never overwrites the way to a team's.
std::filesystem::path LocalLabFile();

}  // namespace perflab::rpc
