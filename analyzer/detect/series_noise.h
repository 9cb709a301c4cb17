// What a series does when nothing changes. Values here are on a scale where differences are ratios.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace perflab::detect {

// Where values are spread evenly, a change of one is a factor of e. Values within `floor` of zero
// are squeezed together, so that zeros and negative values have a place too.
std::vector<double> Scaled(std::span<const double> values, double floor);

// Learnt from the series itself: its spread, its spikes, its second mode, and how long it lingers.
class Noise {
 public:
  static constexpr int kBins = 121;

  // Needs two values. The spread is taken to be at least `least_spread`, which must be positive.
  Noise(std::span<const double> values, double least_spread);

  // Of the usual point about its level, as a standard deviation.
  double spread() const { return spread_; }

  // The noise as the rest of the series shows it, without the points in [from, to). A stretch that
  // is on trial must not vouch for itself.
  class Model {
   public:
    // How unlikely a point is at this distance from its level, in nats.
    double Surprise(double distance) const;

    // How many points in a row are worth one independent point. At least 1.
    double lingering() const { return lingering_; }

   private:
    friend class Noise;

    double spread_ = 0;
    double lingering_ = 1;
    std::array<double, kBins> density_ = {};
  };
  Model Without(size_t from, size_t to) const;

 private:
  double spread_;
  std::vector<double> residuals_;  // From the running median, in spreads.
  std::vector<uint8_t> bins_;      // Of the residuals.
};

}  // namespace perflab::detect
