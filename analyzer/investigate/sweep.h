// Measures a range in parts, to find losses that gains hide. No I/O.

#pragma once

#include "analyzer/investigate/confirmation.h"

namespace perflab::analyzer {

enum class SweepEnd : uint8_t {
  kFinished,
  kStoppedShort,  // The budget was spent, or the conclusion has no room for more changes.
};

// Adds its changes to the conclusion. `ends` are the series that got slower over the whole range.
// An error is the runner's.
absl::StatusOr<SweepEnd> Sweep(const v1::Investigation& asked, const SeriesResults& ends,
                               ExperimentRunner& runner, v1::Conclusion& conclusion);

}  // namespace perflab::analyzer
