// Cuts a matrix down to the benchmarks that matter most. Each keeps all its metrics.
#pragma once

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

v1::Matrix WorstBenchmarks(v1::Matrix matrix, size_t count);

// The `count` worst of the Slower and the `count` best of the Faster. Failures stay too.
v1::Matrix LargestChanges(v1::Matrix matrix, size_t count);

}  // namespace perflab::analyzer
