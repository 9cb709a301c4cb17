// Adds to evidence how machine code changed. No I/O; an error is the runner's.

#pragma once

#include "analyzer/evidence/diagnosis.h"
#include "analyzer/evidence/inspector.h"
#include "analyzer/evidence/instruction_costs.h"

namespace perflab::analyzer {

// Of the functions that grew, or else of the busiest. `counted` may be null.
absl::StatusOr<Disassembly> AddMachineCode(std::vector<std::string> grew,
                                           const ProfilePair& compared,
                                           const BySide<CountedProfile>* counted,
                                           Inspector& inspector, v1::Evidence& evidence);

// Of .NET's methods, with notes on what was inlined into the evidence's functions.
absl::Status AddJitListings(const BySide<InspectionFiles>& sides, const Timings& timings,
                            Inspector& inspector, v1::Evidence& evidence);

// What the suite's own commands gave.
void AddSuiteListings(const BySide<InspectionFiles>& sides, Inspector& inspector,
                      v1::Evidence& evidence);

}  // namespace perflab::analyzer
