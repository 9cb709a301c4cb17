#pragma once

#include <string>

#include "cli/client/lab_client.h"
#include "cli/command_line/command.h"

namespace perflab::cli {

// The flag that says which lab a command talks to.
class ConnectionFlag {
 public:
  Flags flags() {
    return {{"--connection", "FILE", "The lab's connection file (default: $PERFLAB_CONNECTION)",
             &file_}};
  }

  absl::StatusOr<LabClient> Connect() const;

  // The project file, or if `project` is given, what the lab has stored of it. It has a suite.
  absl::StatusOr<v1::ProjectConfig> LoadConfig(const std::string& file,
                                               const std::string& project) const;

 private:
  std::string file_;
};

}  // namespace perflab::cli
