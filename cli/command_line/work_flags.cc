#include "cli/command_line/work_flags.h"

#include <algorithm>
#include "config/settings.h"

namespace perflab::cli {

Flags WorkFlags::flags() {
  return {
      {"-c,--config", "FILE", "The project (default: perflab.toml, here or above)", &config},
      {"--rounds", "N",
       "Launches of each side (default: until sure; 5 of one revision; 20 to calibrate)", &rounds},
      {"-f,--filter", "GLOB...", "Measure only these benchmarks", &filters},
      {"--measure", "WHAT", "time or instructions (default: as each suite says, else time)",
       &measure},
      {"--on", "SELECTOR", "Only on these machines: arch=arm64,os=linux", &selector},
      {"--suite", "NAME", "Only this suite; may be repeated", &suites},
      {"--configuration", "NAME", "Only this configuration; may be repeated", &configurations},
      {"--any", "", "Use whichever matching machine is free first", &any},
      {"--shard", "", "Split the benchmarks among the matching machines", &shard},
      {"--clean", "", "Build from nothing, and not from the nearest earlier build", &clean},
      {"--back-to-back", "", "Never measure both sides at once on one core", &back_to_back}};
}

absl::StatusOr<v1::RunRequest> WorkFlags::Request() const {
  if (any && shard) return BadInput("give --any or --shard, not both");
  v1::RunRequest request;
  request.mutable_suites()->Assign(suites.begin(), suites.end());
  request.mutable_configurations()->Assign(configurations.begin(), configurations.end());
  request.mutable_filters()->Assign(filters.begin(), filters.end());
  request.set_selector(selector);
  if (!measure.empty()) {
    ASSIGN_OR_RETURN(const v1::Measure parsed,
                     WithContext("--measure", config::ParseMeasure(measure)));
    request.set_measure(parsed);
  }
  request.set_clean_builds(clean);
  request.set_back_to_back(back_to_back);
  request.set_rounds(static_cast<uint32_t>(std::min<uint64_t>(rounds, UINT32_MAX)));
  request.set_spread(v1::SPREAD_EVERY);
  if (any) request.set_spread(v1::SPREAD_ANY);
  if (shard) request.set_spread(v1::SPREAD_SHARD);
  return request;
}

}  // namespace perflab::cli
