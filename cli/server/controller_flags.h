#pragma once

#include "cli/command.h"
#include "common/system/home.h"
#include "controller/controller.h"

namespace perflab::cli {

// The flags that `up` and `controller` share.
struct ControllerFlags {
  Flags flags() {
    return {{"--data", "DIR", "Where the lab keeps its results and secrets", &data},
            {"--listen", "HOST:PORT", "Where to serve gRPC; port 0 picks a free one", &listen},
            {"--advertise", "HOST", "The host that other machines are told to call", &advertise},
            {"--lease", "TIME", "Take a job from a machine that is silent for this long", &lease},
            {"--offline-limit", "TIME", "Fail the jobs of a machine that is away for this long",
             &offline_limit}};
  }

  absl::StatusOr<controller::ControllerOptions> Options() const {
    controller::ControllerOptions options{.data = data, .advertise = advertise};
    if (data.empty()) return BadInput("--data is empty; give a folder");
    ASSIGN_OR_RETURN(options.listen, At("--listen", rpc::Address::Parse(listen)));
    if (!absl::ParseDuration(lease, &options.limits.lease) ||
        !absl::ParseDuration(offline_limit, &options.limits.offline) ||
        std::min(options.limits.lease, options.limits.offline) <= absl::ZeroDuration()) {
      return BadInput("--lease and --offline-limit take a time such as 90s, 5m or 2h");
    }
    return options;
  }

  std::string listen;
  std::string data = system::UserFolder() / "lab";
  std::string advertise;
  std::string lease = absl::FormatDuration(controller::SchedulerLimits().lease);
  std::string offline_limit = absl::FormatDuration(controller::SchedulerLimits().offline);
};

}  // namespace perflab::cli
