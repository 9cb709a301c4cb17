// Finds the series in which two revisions differ. No I/O.

#pragma once

#include "analyzer/experiment/experiment_runner.h"

namespace perflab::analyzer {

struct ConfirmedSeries {
  v1::Verdict sought = v1::VERDICT_SLOWER;
  SeriesResults changed;  // Largest first.
  SeriesResults unsure;   // If none changed: one that may have.
};

// Measures the investigation's two ends, also on the platforms that its alert has not seen. Fills
// in the conclusion, but for its changes.
absl::StatusOr<ConfirmedSeries> Confirm(const v1::Investigation& asked, ExperimentRunner& runner,
                                        v1::Conclusion& conclusion);

// Those that were measured, of the metrics that were asked about.
SeriesResults ComparableSeries(const ExperimentResult& result, const v1::Criteria& criteria);

// Largest first, and no more than fit a request.
SeriesResults LargestThatFit(SeriesResults series_results, v1::Verdict sought);

// The size of the smallest change that counts in this series.
double ThresholdSizeOf(const SeriesResult& series_result, const v1::Criteria& criteria);

}  // namespace perflab::analyzer
