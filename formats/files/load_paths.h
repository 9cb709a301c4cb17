// Loads result files from disk. This is the only I/O in formats/.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/core/input.h"

namespace perflab::formats {

// Loads files, and the files under folders, in order of path. Archives stay packed. A large file in
// a folder is left unloaded if its start shows no results, unless `any_text` is set for a pattern.
absl::StatusOr<std::vector<Input>> LoadPaths(std::span<const std::filesystem::path> paths,
                                             bool any_text = false);

// The files that LoadPaths would take from `folder`, in order of path, for a caller that loads a
// large folder in parts. It is an error if there are none.
absl::StatusOr<std::vector<std::filesystem::path>> CandidateFilesUnder(
    const std::filesystem::path& folder);

}  // namespace perflab::formats
