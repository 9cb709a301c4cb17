// What a revision measured against itself says of each platform.

#pragma once

#include "common/output/sheet.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Each platform's median benchmark, and its `noisiest` ones.
void WriteCalibration(const v1::Matrix& matrix, size_t noisiest,
                      const output::Destination& destination);

}  // namespace perflab::analyzer
