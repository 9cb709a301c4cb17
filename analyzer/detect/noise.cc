#include "analyzer/detect/noise.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analyzer/statistics/describe.h"

namespace perflab::detect {
namespace {

// Excursions of up to this many points leave the running median alone, and so count as noise.
constexpr size_t kMedianReach = 12;
// The median of |a - b| for two standard normal values.
constexpr double kMedianGap = 0.9539;
constexpr size_t kLearningReach = 150;
// Before any point is seen, noise is taken to be Student's t, with the weight of this many points.
constexpr double kPriorPoints = 12;
constexpr double kPriorDegrees = 3;
constexpr double kPriorPeak = 0.3676;
// Bins are even in asinh(distance / kNear): narrow near the level, and in proportion far from it.
constexpr double kNear = 4;
constexpr double kBinsPerUnit = 12;
constexpr int kMiddleBin = 60;
constexpr int kBins = 2 * kMiddleBin + 1;
constexpr std::array kSmoothing = {0.03, 0.10, 0.22, 0.30, 0.22, 0.10, 0.03};
constexpr int kSmoothingReach = kSmoothing.size() / 2;
// Outliers count in the correlation as if they were this many spreads out.
constexpr double kClip = 4;
constexpr double kMostCorrelation = 0.8;

double BinOf(double spreads) {
  return std::clamp(kMiddleBin + kBinsPerUnit * std::asinh(spreads / kNear), 0.0, kBins - 1.0);
}

double PriorDensity(double spreads) {
  const double base = 1 + spreads * spreads / kPriorDegrees;
  return kPriorPeak / (base * base);
}

// Neighbours differ by noise alone, except at the few steps.
double SpreadOf(std::span<const double> values) {
  std::vector<double> gaps;
  for (size_t at = 1; at < values.size(); ++at) {
    gaps.push_back(std::abs(values[at] - values[at - 1]));
    if (at > 1) gaps.push_back(std::abs(values[at] - values[at - 2]));
  }
  return statistics::Median(gaps) / kMedianGap;
}

std::vector<double> RunningMedian(std::span<const double> values) {
  std::vector<double> medians;
  std::vector<double> window;
  for (size_t at = 0, next = 0; at < values.size(); ++at) {
    for (; next < std::min(values.size(), at + kMedianReach + 1); ++next)
      window.insert(std::ranges::upper_bound(window, values[next]), values[next]);
    if (at > kMedianReach)
      window.erase(std::ranges::lower_bound(window, values[at - kMedianReach - 1]));
    medians.push_back(window[window.size() / 2]);
  }
  return medians;
}

}  // namespace

std::vector<double> Scaled(std::span<const double> values, double floor) {
  constexpr double kBelowSmallest = 0.01;
  double smallest = HUGE_VAL;
  for (const double value : values) {
    if (value != 0) smallest = std::min(smallest, std::abs(value));
  }
  constexpr double kLargestQuotient = 1e300;
  const double unit = std::max({floor, smallest * kBelowSmallest, 1 / kLargestQuotient});
  std::vector<double> scaled;
  scaled.reserve(values.size());
  for (const double value : values)
    scaled.push_back(std::asinh(std::clamp(value / unit, -kLargestQuotient, kLargestQuotient)));
  return scaled;
}

Noise::Noise(std::span<const double> values, double least_spread)
    : spread_(std::max(SpreadOf(values), least_spread)), residuals_(RunningMedian(values)) {
  for (size_t at = 0; at < values.size(); ++at)
    residuals_[at] = (values[at] - residuals_[at]) / spread_;
}

Noise::Model Noise::Without(size_t from, size_t to) const {
  Model model;
  model.spread_ = spread_;
  std::array<double, kBins> counts{};
  double points = 0;
  double squares = kPriorPoints;
  double products = 0;
  double previous = 0;
  for (size_t at = from - std::min(from, kLearningReach);
       at < std::min(residuals_.size(), to + kLearningReach); ++at) {
    const bool on_trial = at >= from && at < to;
    const double clipped = on_trial ? 0 : std::clamp(residuals_[at], -kClip, kClip);
    squares += clipped * clipped;
    products += clipped * std::exchange(previous, clipped);
    if (on_trial) continue;
    ++points;
    ++counts[std::lround(BinOf(residuals_[at]))];
  }
  const double correlation = std::clamp(products / squares, 0.0, kMostCorrelation);
  model.lingering_ = (1 + correlation) / (1 - correlation);
  for (int bin = 0; bin < kBins; ++bin) {
    double count = 0;
    for (int near = std::max(0, bin - kSmoothingReach);
         near <= std::min(kBins - 1, bin + kSmoothingReach); ++near) {
      count += counts[near] * kSmoothing[near - bin + kSmoothingReach];
    }
    const double place = (bin - kMiddleBin) / kBinsPerUnit;
    const double width = kNear * std::cosh(place) / kBinsPerUnit;
    const double prior = kPriorPoints * PriorDensity(kNear * std::sinh(place));
    model.density_.push_back((count / width + prior) / (points + kPriorPoints));
  }
  return model;
}

double Noise::Model::Surprise(double distance) const {
  const double place = BinOf(distance / spread_);
  const int bin = std::min(static_cast<int>(place), kBins - 2);
  return -std::log(std::lerp(density_[bin], density_[bin + 1], place - bin));
}

}  // namespace perflab::detect
