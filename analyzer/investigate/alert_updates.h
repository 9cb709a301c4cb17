// What an investigation's conclusion does to alerts. No I/O.

#pragma once

#include <span>
#include <vector>
#include "absl/time/time.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// The alerts to save, in order, with the investigation's own last; new ones have no id. `alerts`
// are the project's, whole. If only some were saved, a second call gives the rest.
std::vector<v1::Alert> AlertsAfter(const v1::Investigation& investigation,
                                   std::span<const v1::Alert> alerts, const v1::Settings& settings,
                                   absl::Time now);

}  // namespace perflab::analyzer
