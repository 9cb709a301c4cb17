// Finds where a server under load spends the time of a request. No I/O.

#pragma once

#include "analyzer/evidence/profile_choice.h"

namespace perflab::analyzer {

// As ChooseProfiles. `sampled` is of an inspection with perf. Where that has too little, it has the
// server run under Callgrind.
absl::StatusOr<ChosenProfiles> ChooseServerProfiles(const BySide<InspectionFiles>& sampled,
                                                    const Timings& timings, Inspector& inspector,
                                                    v1::Evidence& evidence);

}  // namespace perflab::analyzer
