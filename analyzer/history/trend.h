// Many series as one line.
#pragma once

#include "analyzer/history/series_reader.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// For each position of the line from `first` on, as in Trend.ratios. No I/O.
std::vector<double> TrendRatios(const Results& results, uint32_t first);

absl::StatusOr<v1::Trend> TrendOf(const PointSource& source, const v1::ProjectConfig& config);

}  // namespace perflab::analyzer
