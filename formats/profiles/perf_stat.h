// Reads what `perf stat -x` writes, with ; in any locale or with a comma. No I/O.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace perflab::profiles {

// The sum over all commands that appended to the file. Empty if it counted none.
std::optional<double> CountedInstructions(absl::string_view csv);

// Instructions per nanosecond late in the launch, when the harness measures. From `perf stat -I`.
std::optional<double> SteadyInstructionRate(absl::string_view csv);

}  // namespace perflab::profiles
