#include "analyzer/statistics/launch_spread.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "analyzer/statistics/descriptive.h"

namespace perflab::statistics {
namespace {

constexpr double kDeviationsInReach = 1.96;
// However steady the others were, one benchmark's memory layout may differ.
constexpr double kLeastReach = 0.03;

// Launches have heavy tails, so a high quantile tells more of them than a deviation does. One that
// rests on few values is widened.
struct TailRule {
  double times;
  double few;

  double Reach(double ninth_decile, size_t count) const {
    return times * ninth_decile * (1 + few / static_cast<double>(count));
  }
};
constexpr TailRule kOfMoves = {.times = 2.3, .few = 12};
constexpr TailRule kOfSeries = {.times = 1.3, .few = 8};

// The middle of the densest two fifths, which real changes in up to half do not shift.
double ModeOfSorted(std::span<const double> sorted) {
  const size_t window = (2 * sorted.size() + 4) / 5;
  size_t best = 0;
  for (size_t at = 1; at + window <= sorted.size(); ++at) {
    if (sorted[at + window - 1] - sorted[at] < sorted[best + window - 1] - sorted[best]) best = at;
  }
  return Median(sorted.subspan(best, window));
}

// Noise goes both ways, while real changes mostly go one. So this is of the nearer tail.
double NearerQuantile(std::span<const double> sorted, double centre, double share) {
  const auto rank = [&](ptrdiff_t count) {
    return static_cast<ptrdiff_t>(std::ceil(share * static_cast<double>(count))) - 1;
  };
  const auto above = std::ranges::lower_bound(sorted, centre);
  const auto below = std::ranges::upper_bound(sorted, centre);
  return std::min(above[rank(sorted.end() - above)] - centre,
                  centre - below[-1 - rank(below - sorted.begin())]);
}

double FactorOfLaunches(size_t first, size_t second) {
  return kDeviationsInReach *
         std::sqrt(1 / static_cast<double>(first) + 1 / static_cast<double>(second));
}

}  // namespace

std::optional<double> ReachOfMoves(std::span<const double> moves, double usual_deviation) {
  // Past the usual reach, a tail is more likely made of real changes, unless most moves are large
  // and some of them go each way. Far past it, no machine is that noisy.
  constexpr double kTimesTheBulk = 6;
  constexpr double kMostTimesTheUsual = 4;
  if (moves.size() < kFewestForReach) return std::nullopt;
  std::vector<double> sorted(moves.begin(), moves.end());
  std::ranges::sort(sorted);
  // In one orientation, so that swapping the sides changes nothing.
  if (sorted.front() + sorted.back() < 0) {
    for (double& move : sorted) move = -move;
    std::ranges::reverse(sorted);
  }
  const double mode = ModeOfSorted(sorted);
  const double usual = ReachOf(usual_deviation, 1, 1);
  const double each_way = std::min(-sorted[1], sorted[sorted.size() - 2]);
  const double widest =
      std::clamp(kTimesTheBulk * std::min(NearerQuantile(sorted, mode, 0.6), each_way), usual,
                 kMostTimesTheUsual * usual);
  const double reach =
      std::max(kLeastReach,
               std::min(kOfMoves.Reach(NearerQuantile(sorted, mode, 0.9), sorted.size()), widest));
  return std::max(reach, std::min(std::abs(mode) + reach, kDeviationsInReach * usual_deviation));
}

std::optional<double> ReachOfSeries(std::span<const double> values) {
  if (values.size() < kFewestForReach || std::ranges::min(values) <= 0) return std::nullopt;
  values = values.last(std::min(values.size(), kMostHistoryPointsForMargin));
  const size_t moves = values.size() - 1;
  // The largest factors between neighbours, in falling order. Every cell of a matrix needs them, so
  // they are found without a branch or a logarithm.
  std::array<double, kMostHistoryPointsForMargin / 10 + 1> largest = {};
  for (size_t at = 0; at < moves; ++at) {
    double factor = std::max(values[at], values[at + 1]) / std::min(values[at], values[at + 1]);
    for (double& kept : largest) {
      const double larger = kept > factor ? kept : factor;
      factor = kept < factor ? kept : factor;
      kept = larger;
    }
  }
  const double ninth_decile = largest.at(moves - 1 - 9 * (moves - 1) / 10);
  return std::max(kLeastReach, kOfSeries.Reach(std::log(ninth_decile), moves));
}

double ReachOf(double deviation, size_t first_launches, size_t second_launches) {
  return deviation * FactorOfLaunches(first_launches, second_launches);
}

double DeviationOf(double reach, size_t first_launches, size_t second_launches) {
  return reach / FactorOfLaunches(first_launches, second_launches);
}

double WithOwnLaunches(double expected, std::span<const double> first,
                       std::span<const double> second) {
  double degrees = 2;  // What the expectation weighs.
  double squares = degrees * expected * expected;
  for (const std::span<const double> side : {first, second}) {
    if (side.size() < 2) continue;
    const auto own = static_cast<double>(side.size() - 1);
    squares += own * std::pow(StandardDeviation(side), 2);
    degrees += own;
  }
  return std::sqrt(squares / degrees);
}

}  // namespace perflab::statistics
