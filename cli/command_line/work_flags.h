#pragma once

#include "cli/command_line/command.h"
#include "perflab/v1/run.pb.h"

namespace perflab::cli {

// The flags that say what to measure and where, which `run`, `watch`, `bisect` and `explain` share.
struct WorkFlags {
  Flags flags();

  // Without its config and arms.
  absl::StatusOr<v1::RunRequest> Request() const;

  std::string config;
  std::string selector;
  std::string measure;
  std::vector<std::string> filters;
  std::vector<std::string> suites;
  std::vector<std::string> configurations;
  uint64_t rounds = 0;
  bool any = false;
  bool shard = false;
  bool clean = false;
  bool back_to_back = false;
};

}  // namespace perflab::cli
