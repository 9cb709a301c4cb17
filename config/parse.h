// Reads perflab.toml. docs/reference/configuration.md describes the keys.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::config {

// Parses and checks the bytes of the file at `path`, against which repository paths are resolved.
// Errors name the file and line.
absl::StatusOr<v1::ProjectConfig> ParseConfig(absl::string_view bytes,
                                              const std::filesystem::path& path);

}  // namespace perflab::config
