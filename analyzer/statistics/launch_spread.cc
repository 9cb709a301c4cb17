#include "analyzer/statistics/launch_spread.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "analyzer/statistics/descriptive.h"

namespace perflab::statistics {
namespace {

// The normal distribution's 97.5% quantile.
constexpr double kDeviationsInMargin = 1.96;
// However steady the others were, one benchmark's memory layout may differ.
constexpr double kLeastMargin = 0.03;

// Launches have heavy tails, so a high quantile tells more of them than a deviation does. One that
// rests on few values is widened.
struct TailRule {
  double Margin(double ninth_decile, size_t count) const {
    return factor * ninth_decile * (1 + small_sample_penalty / static_cast<double>(count));
  }

  double factor;
  double small_sample_penalty;
};
constexpr TailRule kRuleForChanges = {.factor = 2.3, .small_sample_penalty = 12};
constexpr TailRule kRuleForHistory = {.factor = 1.3, .small_sample_penalty = 8};

// The median of the shortest interval that holds two fifths of the values. Real changes in up to
// half of them do not move it.
double ModeOfSorted(std::span<const double> sorted) {
  const size_t window = (2 * sorted.size() + 4) / 5;
  size_t best = 0;
  for (size_t at = 1; at + window <= sorted.size(); ++at) {
    if (sorted[at + window - 1] - sorted[at] < sorted[best + window - 1] - sorted[best]) best = at;
  }
  return Median(sorted.subspan(best, window));
}

// A quantile of the distance from `centre`, on the side where it is smaller. Noise goes both ways,
// while real changes mostly go one.
double NearerQuantile(std::span<const double> sorted, double centre, double share) {
  const auto rank = [&](ptrdiff_t count) {
    return static_cast<ptrdiff_t>(std::ceil(share * static_cast<double>(count))) - 1;
  };
  const auto upper_tail = std::ranges::lower_bound(sorted, centre);
  const auto lower_tail_end = std::ranges::upper_bound(sorted, centre);
  const double upper_quantile = upper_tail[rank(sorted.end() - upper_tail)];
  const double lower_quantile = lower_tail_end[-1 - rank(lower_tail_end - sorted.begin())];
  return std::min(upper_quantile - centre, centre - lower_quantile);
}

double MarginPerDeviation(size_t first, size_t second) {
  return kDeviationsInMargin *
         std::sqrt(1 / static_cast<double>(first) + 1 / static_cast<double>(second));
}

}  // namespace

std::optional<double> MarginFromChanges(std::span<const double> changes, double usual_deviation) {
  if (changes.size() < kFewestValuesForMargin) return std::nullopt;
  std::vector<double> sorted(changes.begin(), changes.end());
  std::ranges::sort(sorted);
  // In one orientation, so that swapping the sides changes nothing.
  if (sorted.front() + sorted.back() < 0) {
    for (double& change : sorted) change = -change;
    std::ranges::reverse(sorted);
  }
  const double mode = ModeOfSorted(sorted);
  const double tail_margin =
      kRuleForChanges.Margin(NearerQuantile(sorted, mode, 0.9), sorted.size());

  // Past the usual margin, a tail is more likely made of real changes, unless most changes are
  // large and some of them go each way. Far past it, no machine is that noisy.
  constexpr double kTimesTheBulk = 6;
  constexpr double kMostTimesTheUsual = 4;
  const double usual_margin = MarginFromDeviation(usual_deviation, 1, 1);
  const double bulk = NearerQuantile(sorted, mode, 0.6);
  const double second_largest_each_way = std::min(-sorted[1], sorted[sorted.size() - 2]);
  const double cap = std::clamp(kTimesTheBulk * std::min(bulk, second_largest_each_way),
                                usual_margin, kMostTimesTheUsual * usual_margin);
  const double margin = std::max(kLeastMargin, std::min(tail_margin, cap));

  // A change that all benchmarks share may be the machine's, within a launch's usual variation.
  const double with_shared_change =
      std::min(std::abs(mode) + margin, kDeviationsInMargin * usual_deviation);
  return std::max(margin, with_shared_change);
}

std::optional<double> MarginFromHistory(std::span<const double> values) {
  if (values.size() < kFewestValuesForMargin || std::ranges::min(values) <= 0) return std::nullopt;
  values = values.last(std::min(values.size(), kMostHistoryPointsForMargin));
  const size_t changes = values.size() - 1;
  // The largest factors between neighbours, in falling order. Every cell of a matrix needs them, so
  // they are found without a branch or a logarithm.
  std::array<double, kMostHistoryPointsForMargin / 10 + 1> largest = {};
  for (size_t at = 0; at < changes; ++at) {
    double factor = std::max(values[at], values[at + 1]) / std::min(values[at], values[at + 1]);
    for (double& kept : largest) {
      const double larger = kept > factor ? kept : factor;
      factor = kept < factor ? kept : factor;
      kept = larger;
    }
  }
  const size_t rank_from_largest = changes - 1 - 9 * (changes - 1) / 10;
  const double ninth_decile = std::log(largest.at(rank_from_largest));
  return std::max(kLeastMargin, kRuleForHistory.Margin(ninth_decile, changes));
}

double MarginFromDeviation(double deviation, size_t first_launches, size_t second_launches) {
  return deviation * MarginPerDeviation(first_launches, second_launches);
}

double DeviationFromMargin(double margin, size_t first_launches, size_t second_launches) {
  return margin / MarginPerDeviation(first_launches, second_launches);
}

double PooledDeviation(double expected, std::span<const double> first,
                       std::span<const double> second) {
  constexpr double kDegreesOfExpected = 2;
  double degrees = kDegreesOfExpected;
  double squares = degrees * expected * expected;
  for (const std::span<const double> side : {first, second}) {
    if (side.size() < 2) continue;
    const auto side_degrees = static_cast<double>(side.size() - 1);
    squares += side_degrees * std::pow(StandardDeviation(side), 2);
    degrees += side_degrees;
  }
  return std::sqrt(squares / degrees);
}

}  // namespace perflab::statistics
