// What a series does when nothing changes. Values here are on a scale where differences are ratios.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace perflab::detect {

// Without a floor under its spread, a series that repeats one value would make any other value
// infinitely unlikely.
constexpr double kLeastSpread = 1e-4;

// The asinh transform. Far from zero it acts as a logarithm, so a change of one is a factor of e.
// Within `floor` of zero it is linear, so zeros and negative values are allowed.
std::vector<double> Scaled(std::span<const double> values, double floor);

// The size of a change on that scale.
double ScaledDistance(double before, double after, double floor);

// Noise::spread() of these values on that scale. Needs two values.
double ScaledSpread(std::span<const double> values, double floor);

// Learnt from the series itself: its spread, its spikes, its second mode and its autocorrelation.
class Noise {
 public:
  static constexpr int kBins = 121;

  // Needs two values. The spread is taken to be at least `least_spread`, which must be positive.
  Noise(std::span<const double> values, double least_spread);

  // Of the usual point about its level, as a standard deviation.
  double spread() const { return spread_; }

  // A smoothed histogram of the residuals from the running median.
  class Model {
   public:
    // Of a point at this distance from its level, in nats.
    double NegativeLogLikelihood(double distance) const;

    // How many points in a row are worth one independent point. At least 1.
    double variance_inflation() const { return variance_inflation_; }

   private:
    friend class Noise;

    double spread_ = 0;
    double variance_inflation_ = 1;
    std::array<double, kBins> density_ = {};
  };

  // The noise as the nearby points show it, without those in [from, to). Points that are being
  // tested must not shape the model that tests them.
  Model Without(size_t from, size_t to) const;

 private:
  double spread_;
  std::vector<double> residuals_;  // From the running median, in spreads.
  std::vector<uint8_t> bins_;      // Of the residuals.
};

}  // namespace perflab::detect
