// Tells what kind of thing made a benchmark slower or faster. No I/O. docs/design/evidence.md gives
// the rules.

#pragma once

#include <optional>
#include "analyzer/evidence/inspection_files.h"
#include "analyzer/evidence/timings.h"

namespace perflab::analyzer {

struct Diagnosis {
  v1::Evidence::Cause cause = v1::Evidence::CAUSE_UNSPECIFIED;
  profiles::CostKind cost = profiles::kInstructions;  // That shows it best.
  double sign = 1;                                    // -1 for a gain.
  std::optional<double> accounted;                    // As in Evidence.
  bool is_diluted = false;  // The counts also hold what the benchmark does not time.
  bool is_lower_bound = false;

  bool has_counted_cause() const {
    return cause != v1::Evidence::CAUSE_UNSPECIFIED && cause != v1::Evidence::CAUSE_LAYOUT;
  }
};

// Neither is of kUnknownWork.
Diagnosis DiagnoseCounts(const BySide<CountedProfile>& counted, const Timings& timings);

// Both are in nanoseconds. It leaves `accounted` to the caller.
Diagnosis DiagnoseSamples(const BySide<profiles::Profile>& sampled, const Timings& timings);

}  // namespace perflab::analyzer
