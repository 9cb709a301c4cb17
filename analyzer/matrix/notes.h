#pragma once

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Adds what a reader should know of how the cells were judged.
void AddJudgingNotes(v1::Matrix& matrix);

}  // namespace perflab::analyzer
