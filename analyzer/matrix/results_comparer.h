#pragma once

#include "analyzer/matrix/cell_values.h"

namespace perflab::analyzer {

// Gives the cell the verdict, ratio and modality of dotnet/performance's ResultsComparer, which
// pools all samples and has no interval.
void JudgeAsResultsComparer(const v1::Subject& subject, const CellValues& values,
                            const v1::MatrixOptions& options, v1::Cell& cell);

}  // namespace perflab::analyzer
