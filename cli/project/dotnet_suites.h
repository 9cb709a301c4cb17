// Finds BenchmarkDotNet programs, and writes their suites for `perflab init`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perflab::cli {

struct DotNetSuites {
  std::string tables;                 // Of a perflab.toml. Empty if there is no program.
  std::vector<std::string> warnings;  // One for each project that could not be read.
};

// For the programs in and below `folder`.
DotNetSuites FindDotNetSuites(const std::filesystem::path& folder);

}  // namespace perflab::cli
