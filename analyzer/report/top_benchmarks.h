// Cuts a matrix down to the benchmarks that matter most. Each keeps all its metrics.
#pragma once

#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

v1::Matrix WorstBenchmarks(v1::Matrix matrix, size_t count);

// The `count` worst of the Slower and the `count` best of the Faster. Failures stay too.
v1::Matrix LargestChanges(v1::Matrix matrix, size_t count);

// The legend, the worst benchmarks and the summary. For a matrix without a base, the values.
void WriteWorstBenchmarks(const v1::Matrix& matrix, size_t count, output::Page& page);

// The same, with the rows of `chosen`.
void WriteChosenRows(const v1::Matrix& matrix, const v1::Matrix& chosen, output::Page& page);

}  // namespace perflab::analyzer
