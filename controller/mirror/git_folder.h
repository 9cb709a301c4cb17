#pragma once

#include <filesystem>
#include <string>

#include "common/git/git.h"

namespace perflab::controller {

// Writes `checkout`/.git, in which HEAD is `commit`. It has that commit's files, and of its history
// the commits and tags alone: enough for `git describe`, `git log` and `git status`.
absl::Status WriteGitFolder(const git::Git& mirror, const std::string& commit,
                            const std::filesystem::path& checkout);

}  // namespace perflab::controller
