// Says what made a file or folder larger or smaller. No I/O.

#pragma once

#include "analyzer/evidence/inspection_files.h"
#include "analyzer/matrix/comparison.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// Gives the evidence its summary, and as its functions the files of a folder, or the symbols of a
// program, or without those its sections.
void ExplainSize(const v1::Movement& series, const BySide<InspectionFiles>& sides,
                 v1::Evidence& evidence);

}  // namespace perflab::analyzer
