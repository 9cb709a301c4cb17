#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::cli {

constexpr const char* kProjectFile = "perflab.toml";

// The nearest folder with a `.git`, from the absolute `folder` upwards.
std::optional<std::filesystem::path> RepositoryRootOf(const std::filesystem::path& folder);

// Reads the file `given`, or if that is empty, the nearest kProjectFile here or in a folder above.
absl::StatusOr<v1::ProjectConfig> LoadProject(const std::string& given);

// What to ask a lab for when the user says `name`. The lab's mirror is only as new as the last run,
// so inside the project's own checkout, a name that moves (HEAD, a branch) becomes its commit here.
std::string ResolveLocally(const std::string& project, const std::string& name);

// For --local, which has no second machine.
void GenerateLoadLocally(v1::ProjectConfig& config);

}  // namespace perflab::cli
