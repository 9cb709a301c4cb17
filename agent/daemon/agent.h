#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "agent/workspaces/build_cache.h"
#include "perflab/v1/access.pb.h"

namespace perflab::agent {

struct AgentOptions {
  std::filesystem::path data;
  std::filesystem::path builds;        // Empty for a folder in `data`.
  std::optional<v1::Connection> join;  // Needed only the first time.
  std::string name;
  std::vector<std::string> labels;  // KEY or KEY=VALUE.
  CacheLimits cache;
  std::vector<int> cpus;
  std::optional<double> max_load;
  std::string job_user;
  absl::Duration longest_idle = absl::InfiniteDuration();
};

// Works for the lab until a stop is requested.
absl::Status RunAgent(const AgentOptions& options);

// Enrols the machine, and leaves the work to the system's service manager.
absl::Status JoinAsService(AgentOptions options);

}  // namespace perflab::agent
