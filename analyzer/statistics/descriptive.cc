#include "analyzer/statistics/descriptive.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/container/inlined_vector.h"
#include "analyzer/statistics/distributions.h"

namespace perflab::statistics {
namespace {

constexpr size_t kFewestForModes = 12;
constexpr double kOneMode = 2;

// Within Tukey's fences, so that a stray value is not a mode and does not widen the bins.
std::span<const double> WithoutOutliers(std::span<const double> sorted) {
  const double lower = sorted[sorted.size() / 4];
  const double upper = sorted[sorted.size() - 1 - sorted.size() / 4];
  const double margin = 1.5 * (upper - lower);
  return {std::ranges::lower_bound(sorted, lower - margin),
          std::ranges::upper_bound(sorted, upper + margin)};
}

// The smallest gap between distinct values. In narrower bins, each tick of a timer would be a mode.
double Resolution(std::span<const double> sorted) {
  double finest = sorted.back() - sorted.front();
  size_t steps = 0;
  for (size_t at = 1; at < sorted.size(); ++at) {
    if (sorted[at] == sorted[at - 1]) continue;
    finest = std::min(finest, sorted[at] - sorted[at - 1]);
    ++steps;
  }
  return steps > 1 ? finest : 0;
}

}  // namespace

double Median(std::span<const double> values) {
  absl::InlinedVector<double, 64> copy(values.begin(), values.end());
  auto* const upper = copy.begin() + static_cast<ptrdiff_t>(copy.size() / 2);
  std::nth_element(copy.begin(), upper, copy.end());
  if (copy.size() % 2 == 1) return *upper;
  return std::midpoint(*std::max_element(copy.begin(), upper), *upper);
}

void SortValues(std::span<double> values) {
  constexpr size_t kMostWithoutBranches = 64;
  if (values.size() > kMostWithoutBranches) {
    std::ranges::sort(values);
    return;
  }
  // Insertion sort by minima and maxima, since on noisy values half of all branches are
  // mispredicted.
  for (size_t count = 1; count < values.size(); ++count) {
    const double value = values[count];
    values[count] = values[count - 1] < value ? value : values[count - 1];
    for (size_t at = count - 1; at > 0; --at) {
      const double above = values[at] < value ? values[at] : value;
      values[at] = values[at - 1] < above ? above : values[at - 1];
    }
    values[0] = values[0] < value ? values[0] : value;
  }
}

double Mean(std::span<const double> values) {
  return static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L) /
                             static_cast<long double>(values.size()));
}

double StandardDeviation(std::span<const double> values) {
  const long double mean = Mean(values);
  long double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return static_cast<double>(std::sqrt(squares / static_cast<long double>(values.size() - 1)));
}

double MarginOfError(std::span<const double> values, double confidence) {
  const auto count = static_cast<double>(values.size());
  return StudentQuantile((1 + confidence) / 2, count - 1) * StandardDeviation(values) /
         std::sqrt(count);
}

std::vector<uint32_t> CountInBins(std::span<const double> values, double start, double width,
                                  size_t bins) {
  std::vector<uint32_t> counts(bins);
  for (const double value : values) {
    const double bin = (value - start) / width;
    const double capped = std::min(bin, static_cast<double>(bins - 1));
    ++counts[bin > 0 ? static_cast<size_t>(capped) : 0];
  }
  return counts;
}

std::optional<double> MValue(std::span<const double> values) {
  if (values.size() < kFewestForModes) return std::nullopt;
  absl::InlinedVector<double, 64> sorted(values.begin(), values.end());
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  const std::span<const double> kept = WithoutOutliers(sorted);
  // Scott's bin width would merge two modes, and a much narrower one finds modes in normal noise.
  const double bandwidth = 1.45 * StandardDeviation(kept) * std::pow(kept.size(), -0.2);
  const double width = std::max(bandwidth, Resolution(kept));
  const double bins = (kept.back() - kept.front()) / width;
  if (!std::isfinite(bins) || bins == 0) return kOneMode;

  // An averaged shifted histogram, so that the result does not depend on where the bins start.
  constexpr ptrdiff_t kShifts = 8;
  const auto fine =
      CountInBins(kept, kept.front(), width / kShifts, static_cast<size_t>(bins * kShifts) + 1);
  const auto count = [&](ptrdiff_t at) -> int64_t {
    return at >= 0 && at < std::ssize(fine) ? fine[at] : 0;
  };
  // The average weighs the fine bins by a triangle, whose slope changes only at its three corners.
  // The m-value is its total variation over its peak.
  int64_t slope = 0;
  int64_t height = 0;
  int64_t peak = 0;
  int64_t variation = 0;
  for (ptrdiff_t at = 0; at < std::ssize(fine) + 2 * kShifts; ++at) {
    slope += count(at) - 2 * count(at - kShifts) + count(at - 2 * kShifts);
    height += slope;
    peak = std::max(peak, height);
    variation += std::abs(slope);
  }
  return static_cast<double>(variation) / static_cast<double>(peak);
}

}  // namespace perflab::statistics
