// Tells what kind of thing made a benchmark slower or faster. No I/O. docs/explaining.md gives the
// rules.

#pragma once

#include <optional>
#include "analyzer/evidence/inspected.h"
#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// What a paired run measured of one operation.
struct Timings {
  BySide<double> time = {};  // 0 if it was not measured.
  std::optional<BySide<double>> cpu_time;
  std::optional<BySide<double>> allocated_bytes;
  bool changed = false;       // The time did, beyond doubt.
  bool is_of_launch = false;  // As for a timed command.
};

struct Diagnosis {
  v1::Evidence::Cause cause = v1::Evidence::CAUSE_UNSPECIFIED;
  profiles::Cost cost = profiles::kInstructions;  // That shows it best.
  double sign = 1;                                // -1 for a gain.
  std::optional<double> accounted;                // As in Evidence.
  bool is_lower_bound = false;  // The counts also hold what the benchmark does not time.
};

// Neither is of kUnknownWork.
Diagnosis DiagnoseCounts(const BySide<CountedProfile>& counted, const Timings& timings);

// Both are scaled to the time of an operation. It leaves `accounted` to the caller.
Diagnosis DiagnoseSamples(const BySide<profiles::Profile>& sampled, const Timings& timings);

}  // namespace perflab::analyzer
