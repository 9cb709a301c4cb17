// Chooses, among what the profilers gave, what shows a change best. No I/O.

#pragma once

#include "analyzer/evidence/diagnosis.h"
#include "analyzer/evidence/inspector.h"
#include "analyzer/evidence/profile_diff.h"

namespace perflab::analyzer {

struct ChosenProfiles {
  Diagnosis diagnosis;
  ProfilePair compared;  // Empty if there is no profile.
  std::optional<BySide<CountedProfile>> counted;
};

// Adds counts, units and notes to the evidence. It may have perf sample both sides too, and an
// error is the runner's.
absl::StatusOr<ChosenProfiles> ChooseProfiles(const BySide<InspectionFiles>& sides,
                                              const Timings& timings, Inspector& inspector,
                                              v1::Evidence& evidence);

}  // namespace perflab::analyzer
