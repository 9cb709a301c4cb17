// Reads what `perf stat -x` writes, with ; in any locale or with a comma. No I/O.

#pragma once

#include <optional>
#include "absl/strings/string_view.h"

namespace perflab::profiles {

// Of all the commands that the file has been appended to for. Empty if it counted none.
std::optional<double> CountedInstructions(absl::string_view csv);

// In a nanosecond, late in the launch, when the harness measures. The file is of `perf stat -I`.
std::optional<double> SteadyInstructionRate(absl::string_view csv);

}  // namespace perflab::profiles
