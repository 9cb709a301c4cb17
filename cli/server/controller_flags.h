#pragma once

#include "cli/command_line/command.h"
#include "common/system/environment.h"
#include "controller/controller.h"

namespace perflab::cli {

// The flags that `up` and `controller` share.
struct ControllerFlags {
  Flags flags();

  absl::StatusOr<controller::ControllerOptions> Options() const;

  std::string listen;
  std::string data = system::UserFolder() / "lab";
  std::string advertise;
  std::string metrics;
  std::string lease = "5m";
  std::string offline_limit = "10m";
  std::string backoff = "2s";
  std::string keep_logs = "90d";
  std::string keep_raw = "365d";
  uint64_t attempts = controller::SchedulerLimits().attempts;
  uint32_t reserved_mib = controller::ControllerOptions().reserved_bytes >> 20U;
};

}  // namespace perflab::cli
