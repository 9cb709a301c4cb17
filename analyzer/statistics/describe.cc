#include "analyzer/statistics/describe.h"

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
std::vector<double> WithoutOutliers(std::span<const double> values) {
  std::vector<double> kept(values.begin(), values.end());
  std::ranges::sort(kept);
  const double lower = kept[kept.size() / 4];
  const double upper = kept[kept.size() - 1 - kept.size() / 4];
  const double reach = 1.5 * (upper - lower);
  std::erase_if(kept, [&](double value) { return value < lower - reach || value > upper + reach; });
  return kept;
}

// A timer's ticks would otherwise each be a mode.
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

double ErrorOfMean(std::span<const double> values, double confidence) {
  const auto count = static_cast<double>(values.size());
  return StudentQuantile((1 + confidence) / 2, count - 1) * StandardDeviation(values) /
         std::sqrt(count);
}

std::vector<uint32_t> CountInBins(std::span<const double> values, double start, double width,
                                  size_t bins) {
  std::vector<uint32_t> counts(bins);
  for (const double value : values) {
    const double bin = (value - start) / width;
    ++counts[bin > 0 ? static_cast<size_t>(std::min(bin, static_cast<double>(bins - 1))) : 0];
  }
  return counts;
}

std::optional<double> MValue(std::span<const double> values) {
  if (values.size() < kFewestForModes) return std::nullopt;
  const std::vector<double> kept = WithoutOutliers(values);
  // Scott's bin width would merge two modes, and a much narrower one finds modes in normal noise.
  const double width =
      std::max(1.45 * StandardDeviation(kept) * std::pow(kept.size(), -0.2), Resolution(kept));
  const double bins = (kept.back() - kept.front()) / width;
  if (!std::isfinite(bins) || bins == 0) return kOneMode;

  // The mean of several shifted histograms, so that the result does not hang on where bins start.
  constexpr ptrdiff_t kShifts = 8;
  const auto fine =
      CountInBins(kept, kept.front(), width / kShifts, static_cast<size_t>(bins * kShifts) + 1);
  std::vector<double> heights(fine.size() + 2 * kShifts);
  for (ptrdiff_t at = 0; at < std::ssize(fine); ++at) {
    for (ptrdiff_t shift = 1 - kShifts; shift < kShifts; ++shift) {
      heights[at + kShifts + shift] += fine[at] * static_cast<double>(kShifts - std::abs(shift));
    }
  }
  double climb = 0;
  for (size_t at = 1; at < heights.size(); ++at) climb += std::abs(heights[at] - heights[at - 1]);
  return climb / std::ranges::max(heights);
}

}  // namespace perflab::statistics
