#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace perflab::agent {

struct AgentOptions {
  std::filesystem::path data;
  std::filesystem::path join_file;
  std::string name;
  std::vector<std::string> labels;  // KEY or KEY=VALUE.
  size_t cached_builds = 20;
};

// Works for the lab until a stop is requested.
absl::Status RunAgent(const AgentOptions& options);

}  // namespace perflab::agent
