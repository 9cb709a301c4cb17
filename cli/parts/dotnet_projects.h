// Finds BenchmarkDotNet programs, and writes their suites for `perflab init`.
#pragma once

#include <filesystem>
#include <string>

namespace perflab::cli {

// The tables of a perflab.toml for the programs in and below `folder`. Empty if there is none.
std::string DotNetSuites(const std::filesystem::path& folder);

}  // namespace perflab::cli
