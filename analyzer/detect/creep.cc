#include "analyzer/detect/creep.h"

#include <algorithm>
#include <cmath>

#include "analyzer/detect/series_noise.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::detect {
namespace {

constexpr size_t kChunks = 8;
constexpr size_t kShortestChunk = 4;
// How far a chunk's median may fall back from those before it, and how far jump ahead, as shares of
// the whole change.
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
  double highest_share = 0;
  for (size_t chunk = 1; chunk < kChunks; ++chunk) {
    const double share = (level(chunk) - creep.before) / (creep.after - creep.before);
    if (share < highest_share - kMostBackward || share > highest_share + kMostForward)
      return std::nullopt;
    if (share < kMostBackward / 2) creep.begin = edge(chunk);
    if (share > 1 - kMostBackward / 2) creep.end = std::min(creep.end, edge(chunk + 1));
    highest_share = std::max(highest_share, share);
  }
  creep.start = creep.begin + 1;
  creep.spread = ScaledSpread(values, floors.noise);
  const double spreads = ScaledDistance(creep.before, creep.after, floors.noise) / creep.spread;
  creep.evidence = std::min(spreads * spreads, kMostCreepEvidence);
  if (spreads > kLeastCreepSpreads && creep.start < creep.end) return creep;
  return std::nullopt;
}

}  // namespace perflab::detect
