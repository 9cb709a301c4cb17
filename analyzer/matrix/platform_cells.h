#pragma once

#include <optional>
#include <vector>

#include "analyzer/matrix/launch_spread_estimator.h"
#include "analyzer/matrix/row_index.h"

namespace perflab::analyzer {

// One platform's cell in each row of the index. Empty where it ran without that benchmark.
std::vector<std::optional<v1::Cell>> PlatformCells(const Comparison& comparison,
                                                   const PlatformResults& platform,
                                                   const RowIndex& index,
                                                   const LaunchSpreadEstimator::History& history);

}  // namespace perflab::analyzer
