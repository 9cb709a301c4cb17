#pragma once

#include "absl/status/statusor.h"
#include "analyzer/history/results.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// One series with its steps and annotations.
v1::Series SeriesOf(const Results& results, const Line& line, const v1::Settings& settings,
                    uint32_t series, uint32_t last = 0);

// The series that the request asks for. `machines` give labels to its selector. No I/O.
absl::StatusOr<v1::History> HistoryOf(const Results& results, const Line& line,
                                      const v1::Settings& settings,
                                      std::span<const v1::Machine> machines,
                                      const v1::HistoryRequest& request);

v1::Catalog CatalogOf(const Results& results, bool platforms_only);

}  // namespace perflab::analyzer
