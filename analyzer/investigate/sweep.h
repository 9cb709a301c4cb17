// Measures a range in parts, to find losses that gains hide. No I/O.

#pragma once

#include "analyzer/investigate/confirmation.h"

namespace perflab::analyzer {

// Adds its changes to the conclusion, and gives whether it got to the end. `ends` are the series
// that got slower over the whole range. An error is the laboratory's.
absl::StatusOr<bool> Sweep(const v1::Investigation& asked, const Readings& ends,
                           Laboratory& laboratory, v1::Conclusion& conclusion);

}  // namespace perflab::analyzer
