// For callers that load a large folder in parts.
#pragma once

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"

namespace perflab::formats {

// The files that LoadPaths would take from `folder`, in order of path. None is an error.
absl::StatusOr<std::vector<std::filesystem::path>> CandidateFilesUnder(
    const std::filesystem::path& folder);

}  // namespace perflab::formats
