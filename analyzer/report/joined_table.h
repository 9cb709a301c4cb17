#pragma once

#include <span>

#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// One table for each platform, with a row for each benchmark and arm, in BenchmarkDotNet's columns.
// The matrices share their base, and have distributions.
void WriteJoinedTables(std::span<const v1::Matrix> matrices, bool histograms, output::Page& page);

}  // namespace perflab::analyzer
