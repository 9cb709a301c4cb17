// The sentences with which evidence opens. No I/O.

#pragma once

#include "analyzer/evidence/diagnosis.h"
#include "analyzer/experiment/experiment_result.h"

namespace perflab::analyzer {

// `evidence` has all but its summary. `inlined` is the function of its line, or empty.
std::string SummaryOf(const SeriesResult& series, const Diagnosis& diagnosis,
                      const v1::Evidence& evidence, const std::string& inlined);

// How much of the change in time the diagnosis accounts for. Empty if time did not change.
std::string AccountedShareNote(const Diagnosis& diagnosis, const v1::Evidence& evidence);

}  // namespace perflab::analyzer
