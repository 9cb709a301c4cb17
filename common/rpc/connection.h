// A connection says where a lab is and how to prove who is calling. It travels as a file or a code.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "perflab/v1/access.pb.h"

namespace perflab::rpc {

// The name in every lab's certificate. A lab's authority signs nothing else.
constexpr const char* kServerName = "perflab";

absl::StatusOr<v1::Connection> LoadConnection(const std::filesystem::path& path);

// A connection as one word, to paste into a command.
std::string ToJoinCode(const v1::Connection& connection);
absl::StatusOr<v1::Connection> FromJoinCode(const std::string& code);

}  // namespace perflab::rpc
