// The counts and changes that a running job shows. No I/O.
#pragma once

#include <vector>

#include "analyzer/pacing/stopping_rule.h"

namespace perflab::analyzer {

// Counts one settled benchmark, given its cells, and keeps the worst changes so far.
void AddToTally(std::vector<JudgedCell> cells, v1::Tally& tally);

}  // namespace perflab::analyzer
