#pragma once

#include <filesystem>
#include <string>

namespace perflab::cli {

// The keys of a suite for the project in `folder`, by its build files, for `perflab init`.
std::string StarterSuite(const std::filesystem::path& folder);

}  // namespace perflab::cli
