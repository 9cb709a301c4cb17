#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::cli {

constexpr const char* kProjectFile = "perflab.toml";

// Reads the file `given`, or if that is empty, the nearest kProjectFile here or in a folder above.
absl::StatusOr<v1::ProjectConfig> LoadProject(const std::string& given);

}  // namespace perflab::cli
