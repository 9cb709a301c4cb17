// What graphs and lists of series show.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "analyzer/history/series_reader.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// A reader of the branch that people mean. NotFound if it has no history.
absl::StatusOr<SeriesReader> OpenBranchOrDefault(const PointSource& source,
                                                 const v1::SeriesList& list,
                                                 const v1::ProjectConfig& config,
                                                 const std::string& branch);

// One series with its steps and annotations.
v1::Series SeriesOf(const BranchHistory& history, const v1::Settings& settings, uint32_t series,
                    uint32_t last = 0);

// The series that the request asks for. `machines` give labels to its selector.
absl::StatusOr<v1::History> HistoryOf(const PointSource& source, const v1::ProjectConfig& config,
                                      std::span<const v1::Machine> machines,
                                      const v1::HistoryRequest& request);

absl::StatusOr<v1::Catalog> CatalogOf(const PointSource& source, const v1::ProjectConfig& config,
                                      bool platforms_only);

}  // namespace perflab::analyzer
