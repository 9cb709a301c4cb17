#pragma once

#include "cli/command_line/command.h"
#include "perflab/v1/run.pb.h"

namespace perflab::cli {

// The flags that say which revisions and configurations to set against each other.
struct ArmFlags {
  Flags flags();

  bool empty() const;

  // The base first. Only the revisions' names are filled in.
  absl::StatusOr<std::vector<v1::Arm>> Arms() const;

  std::string base;
  std::vector<std::string> diffs;
  std::string revision;
  std::string base_configuration;
  std::vector<std::string> diff_configurations;
};

}  // namespace perflab::cli
