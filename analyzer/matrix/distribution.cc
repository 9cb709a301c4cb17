#include "analyzer/matrix/distribution.h"

#include <algorithm>

#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer {
namespace {

// As in BenchmarkDotNet's Error column.
constexpr double kErrorConfidence = 0.999;
constexpr size_t kHistogramBins = 10;

v1::Summary SummaryOf(std::span<const double> values, double median) {
  v1::Summary summary;
  summary.set_centre(median);
  summary.set_median(median);
  summary.set_mean(statistics::Mean(values));
  summary.set_min(std::ranges::min(values));
  summary.set_max(std::ranges::max(values));
  if (values.size() > 1) {
    summary.set_stddev(statistics::StandardDeviation(values));
    summary.set_error(statistics::MarginOfError(values, kErrorConfidence));
  }
  return summary;
}

}  // namespace

v1::Distribution DistributionOf(const SideValues& side, const SideValues& other) {
  v1::Distribution distribution;
  if (side.samples.empty()) {
    std::vector<double> centres;
    std::ranges::transform(side.summaries, std::back_inserter(centres), &v1::Summary::centre);
    *distribution.mutable_summary() =
        centres.size() == 1 ? *side.summaries.front() : SummaryOf(centres, side.median);
    return distribution;
  }
  *distribution.mutable_summary() = SummaryOf(side.samples, side.median);
  distribution.set_samples(side.samples.size());
  if (const auto m_value = statistics::MValue(side.samples)) distribution.set_m_value(*m_value);

  double low = distribution.summary().min();
  double high = distribution.summary().max();
  for (const double value : other.samples) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  v1::Histogram& histogram = *distribution.mutable_histogram();
  histogram.set_start(low);
  histogram.set_width((high - low) / kHistogramBins);
  const auto counts = statistics::CountInBins(side.samples, low, histogram.width(),
                                              high > low ? kHistogramBins : 1);
  histogram.mutable_counts()->Assign(counts.begin(), counts.end());
  return distribution;
}

}  // namespace perflab::analyzer
