#pragma once

#include <filesystem>

#include "absl/status/statusor.h"

namespace perflab::controller {

// Takes a stopped lab back to just before the damage in its store's log, and keeps a copy of that
// log. Gives a sentence on what it did.
absl::StatusOr<std::string> SalvageLab(const std::filesystem::path& data);

}  // namespace perflab::controller
