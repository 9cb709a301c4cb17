// A series that stops raises no alert, so its stopping must be reported in itself. No I/O.
#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "analyzer/history/branch_history.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

using Silences = std::vector<v1::Health::Silence>;

// How long a platform may be behind.
absl::Duration AllowedSilenceOf(const v1::Tracked& tracked);

// Watches that do not work, and platforms that do not take their commits.
Silences SilentWatches(const v1::Tracked& tracked, absl::Time now);

// Platforms and benchmarks that have missed far more revisions than they usually do.
Silences SilentSeries(const BranchHistory& history, const std::string& branch,
                      const v1::Tracked& tracked, absl::Time now);

}  // namespace perflab::analyzer
