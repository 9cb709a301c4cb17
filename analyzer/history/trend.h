// Many series as one line.
#pragma once

#include "analyzer/history/series_reader.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

absl::StatusOr<v1::Trend> TrendOf(const PointSource& source, const v1::ProjectConfig& config);

}  // namespace perflab::analyzer
