#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace perflab::controller {

// Makes `to` a copy of the bare repository `from`, or brings an earlier copy up to date. A fetch
// may go on meanwhile, but nothing that removes objects.
absl::Status CopyRepository(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace perflab::controller
