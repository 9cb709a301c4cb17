// Makes the requests for an investigation's runs. No I/O.

#pragma once

#include <span>
#include <string>

#include "analyzer/experiment/experiment_result.h"

namespace perflab::analyzer {

// Narrows `request` to the benchmarks, metrics and platforms of these series.
void NarrowTo(std::span<const v1::Movement> series, v1::RunRequest& request);

// `asked`, between other revisions.
v1::RunRequest WithRevisions(v1::RunRequest asked, const std::string& base,
                             const std::string& diff);

// The same, for these series alone.
v1::RunRequest RequestFor(v1::RunRequest asked, std::span<const SeriesResult> series_results,
                          const std::string& base, const std::string& diff);

// How many of these series, from the first, one request and one investigation have room for.
size_t CountFitting(std::span<const v1::Movement> series);

}  // namespace perflab::analyzer
