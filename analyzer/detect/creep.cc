#include "analyzer/detect/creep.h"

#include <algorithm>
#include <cmath>

#include "analyzer/detect/series_noise.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::detect {
namespace {

constexpr size_t kChunks = 8;
constexpr size_t kShortestChunk = 4;
// As shares of the whole change: how far one chunk may go back, and how far ahead.
constexpr double kMostBackward = 0.15;
constexpr double kMostForward = 0.5;
constexpr double kLeastCreepSpreads = 3;
constexpr double kMostCreepEvidence = 30;

}  // namespace

std::optional<Step> FindCreep(std::span<const double> values, const Floors& floors) {
  if (values.size() < kChunks * kShortestChunk) return std::nullopt;
  const auto edge = [&](size_t chunk) { return chunk * values.size() / kChunks; };
  const auto level = [&](size_t chunk) {
    return statistics::Median(values.subspan(edge(chunk), edge(chunk + 1) - edge(chunk)));
  };
  Step creep{.end = values.size(), .before = level(0), .after = level(kChunks - 1)};
  if (!floors.ArePassedBy(creep.before, creep.after)) return std::nullopt;
  double reached = 0;
  for (size_t chunk = 1; chunk < kChunks; ++chunk) {
    const double share = (level(chunk) - creep.before) / (creep.after - creep.before);
    if (share < reached - kMostBackward || share > reached + kMostForward) return std::nullopt;
    if (share < kMostBackward / 2) creep.begin = edge(chunk);
    if (share > 1 - kMostBackward / 2) creep.end = std::min(creep.end, edge(chunk + 1));
    reached = std::max(reached, share);
  }
  creep.start = creep.begin + 1;
  const std::vector<double> ends = Scaled({{creep.before, creep.after}}, floors.noise);
  creep.spread = Noise(Scaled(values, floors.noise), /*least_spread=*/1e-4).spread();
  const double spreads = std::abs(ends[1] - ends[0]) / creep.spread;
  creep.evidence = std::min(spreads * spreads, kMostCreepEvidence);
  return spreads > kLeastCreepSpreads && creep.start < creep.end ? std::optional(creep)
                                                                 : std::nullopt;
}

}  // namespace perflab::detect
