#include "analyzer/detect/series_noise.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analyzer/statistics/descriptive.h"

namespace perflab::detect {
namespace {

// Excursions of up to this many points leave the running median alone, and so count as noise.
constexpr size_t kMedianRadius = 12;
// The median of |a - b| for two standard normal values.
constexpr double kMedianGap = 0.9539;
// A model is learnt from this many points on each side.
constexpr size_t kLearningRadius = 150;
// Before any point is seen, noise is taken to be Student's t, with the weight of this many points.
constexpr double kPriorPoints = 12;
constexpr double kPriorDegrees = 3;
constexpr double kPriorPeak = 0.3676;  // Its density at zero.
// Bins are even in asinh(distance / kNear): narrow near the level, and in proportion far from it.
constexpr double kNear = 4;
constexpr double kBinsPerUnit = 12;
constexpr int kMiddleBin = Noise::kBins / 2;
constexpr std::array kSmoothing = {0.03, 0.10, 0.22, 0.30, 0.22, 0.10, 0.03};
constexpr int kSmoothingRadius = kSmoothing.size() / 2;
// Outliers count in the correlation as if they were this many spreads out.
constexpr double kClip = 4;
constexpr double kMostCorrelation = 0.8;

double BinOf(double spreads) {
  return std::clamp(kMiddleBin + kBinsPerUnit * std::asinh(spreads / kNear), 0.0,
                    Noise::kBins - 1.0);
}

double PriorDensity(double spreads) {
  const double base = 1 + spreads * spreads / kPriorDegrees;
  return kPriorPeak / (base * base);
}

struct Bin {
  double width = 0;
  double prior = 0;  // As a density of points.
};

const std::array<Bin, Noise::kBins>& Bins() {
  static const auto bins = [] {
    std::array<Bin, Noise::kBins> all;
    for (int bin = 0; bin < Noise::kBins; ++bin) {
      const double centre = (bin - kMiddleBin) / kBinsPerUnit;
      all[bin] = {.width = kNear * std::cosh(centre) / kBinsPerUnit,
                  .prior = kPriorPoints * PriorDensity(kNear * std::sinh(centre))};
    }
    return all;
  }();
  return bins;
}

// A robust standard deviation, from the gaps between points one and two apart. Those differ by
// noise alone, except at the few steps.
double SpreadOf(std::span<const double> values) {
  std::vector<double> gaps;
  gaps.reserve(2 * values.size());
  for (size_t at = 1; at < values.size(); ++at) {
    gaps.push_back(std::abs(values[at] - values[at - 1]));
    if (at > 1) gaps.push_back(std::abs(values[at] - values[at - 2]));
  }
  return statistics::Median(gaps) / kMedianGap;
}

std::vector<double> RunningMedian(std::span<const double> values) {
  std::vector<double> medians(values.size());
  std::array<double, 2 * kMedianRadius + 2> window = {};  // Sorted.
  size_t size = 0;
  // Counting has no branch to mispredict, which makes it faster than a binary search here.
  const auto rank_of = [&](double value) {
    return std::count_if(window.begin(), window.begin() + size,
                         [&](double other) { return other < value; });
  };
  for (size_t at = 0, next = 0; at < values.size(); ++at) {
    for (; next < std::min(values.size(), at + kMedianRadius + 1); ++next, ++size) {
      double* const slot = window.data() + rank_of(values[next]);
      std::copy_backward(slot, window.data() + size, window.data() + size + 1);
      *slot = values[next];
    }
    if (at > kMedianRadius) {
      double* const slot = window.data() + rank_of(values[at - kMedianRadius - 1]);
      std::copy(slot + 1, window.data() + size, slot);
      --size;
    }
    medians[at] = window[size / 2];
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

double ScaledDistance(double before, double after, double floor) {
  const std::vector<double> ends = Scaled({{before, after}}, floor);
  return std::abs(ends[1] - ends[0]);
}

double ScaledSpread(std::span<const double> values, double floor) {
  return Noise(Scaled(values, floor), kLeastSpread).spread();
}

Noise::Noise(std::span<const double> values, double least_spread)
    : spread_(std::max(SpreadOf(values), least_spread)), residuals_(RunningMedian(values)) {
  bins_.reserve(values.size());
  for (size_t at = 0; at < values.size(); ++at) {
    residuals_[at] = (values[at] - residuals_[at]) / spread_;
    bins_.push_back(static_cast<uint8_t>(std::lround(BinOf(residuals_[at]))));
  }
}

Noise::Model Noise::Without(size_t from, size_t to) const {
  Model model;
  model.spread_ = spread_;
  // With empty bins past both ends, for the smoothing.
  std::array<double, kBins + 2 * kSmoothingRadius> counts{};
  double points = 0;
  double squares = kPriorPoints;
  double products = 0;
  double previous = 0;
  const size_t first = from - std::min(from, kLearningRadius);
  const size_t end = std::min(residuals_.size(), to + kLearningRadius);
  for (size_t at = first; at < end; ++at) {
    const bool excluded = at >= from && at < to;
    const double clipped = excluded ? 0 : std::clamp(residuals_[at], -kClip, kClip);
    squares += clipped * clipped;
    products += clipped * previous;
    previous = clipped;
    if (excluded) continue;
    ++points;
    ++counts[bins_[at] + kSmoothingRadius];
  }
  // The lag-one autocorrelation, and by how much it inflates the variance of a mean under AR(1).
  const double correlation = std::clamp(products / squares, 0.0, kMostCorrelation);
  model.variance_inflation_ = (1 + correlation) / (1 - correlation);
  const std::array<Bin, kBins>& bins = Bins();
  for (int bin = 0; bin < kBins; ++bin) {
    double count = 0;
    for (size_t tap = 0; tap < kSmoothing.size(); ++tap)
      count += counts[bin + tap] * kSmoothing[tap];
    model.density_[bin] = (count / bins[bin].width + bins[bin].prior) / (points + kPriorPoints);
  }
  return model;
}

double Noise::Model::NegativeLogLikelihood(double distance) const {
  const double position = BinOf(distance / spread_);
  const int bin = std::min(static_cast<int>(position), kBins - 2);
  const double density = std::lerp(density_[bin], density_[bin + 1], position - bin);
  return -std::log(density);
}

}  // namespace perflab::detect
