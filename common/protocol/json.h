// Protos as JSON, with the field names of the .proto files.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace perflab::rpc {

std::string ToJson(const google::protobuf::Message& message);

// On one line, and with the fields that are zero or empty.
std::string ToApiJson(const google::protobuf::Message& message);

// Ignores keys that it does not know, which a later release may have written.
absl::Status ReadJsonFile(const std::filesystem::path& path, google::protobuf::Message& message);

// The same, but false if there is no such file.
absl::StatusOr<bool> ReadJsonFileIfExists(const std::filesystem::path& path,
                                          google::protobuf::Message& message);

// Readable by its owner alone, since these files hold tokens.
absl::Status WriteSecretJsonFile(const std::filesystem::path& path,
                                 const google::protobuf::Message& message);

}  // namespace perflab::rpc
