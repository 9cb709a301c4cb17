#pragma once

#include "common/output/sheet.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::cli {

// For programs: a row for each change, or of an explanation for each function.
void WriteConclusionRows(const v1::Investigation& ended, const output::Destination& destination);

}  // namespace perflab::cli
