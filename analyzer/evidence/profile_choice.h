// Chooses, among what the profilers gave, what shows a change best. No I/O.

#pragma once

#include "analyzer/evidence/diagnosis.h"
#include "analyzer/evidence/profile_diff.h"
#include "analyzer/evidence/inspector.h"

namespace perflab::analyzer {

struct Profiling {
  Diagnosis diagnosis;
  Compared shown;  // Empty if there is no profile.
  std::optional<BySide<CountedProfile>> counted;
};

// Adds counts, units and notes to the evidence. It may have perf sample both sides too, and an
// error is the laboratory's.
absl::StatusOr<Profiling> TakeProfiles(const BySide<Inspected>& sides, const Timings& timings,
                                       Inspector& inspector, v1::Evidence& evidence);

}  // namespace perflab::analyzer
