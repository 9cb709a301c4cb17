#include "analyzer/alerts/window.h"

#include <algorithm>

namespace perflab::analyzer {
namespace {

// How far from a point a step may be that it decides.
constexpr uint32_t kInfluence = 30;
constexpr uint32_t kLongestStretch = 128;

void CutIntoStretches(RevisionSpan whole, uint32_t settled_before, std::vector<RevisionSpan>& stretches) {
  if (whole.first >= settled_before) return;
  const uint32_t last = std::min(whole.last, settled_before + kStretchOverlap);
  for (uint32_t first = whole.first;; first += kLongestStretch - kStretchOverlap) {
    stretches.push_back({first, std::min(first + kLongestStretch - 1, last)});
    if (stretches.back().last == last) return;
  }
}

}  // namespace

uint32_t SettledBefore(std::span<const Point> window) {
  return window.size() < kWindowPoints ? 0 : window[window.size() - kUnsettledPoints].revision;
}

uint32_t SettledBefore(const BranchHistory& windows) {
  uint32_t latest = 0;
  for (const BranchHistory::Series& series : windows.series())
    latest = std::max(latest, SettledBefore(series.points));
  return latest;
}

std::vector<RevisionSpan> StretchesAround(std::span<const uint32_t> positions, uint32_t settled_before) {
  std::vector<RevisionSpan> reached;
  for (const uint32_t position : positions) {
    const RevisionSpan own{position - std::min(position, kInfluence), position + kInfluence};
    if (reached.empty() || !reached.back().Overlaps(own)) reached.push_back(own);
    reached.back().last = own.last;
  }
  std::vector<RevisionSpan> stretches;
  for (const RevisionSpan& whole : reached) CutIntoStretches(whole, settled_before, stretches);
  return stretches;
}

std::vector<RevisionSpan> StretchesFrom(uint32_t first, uint32_t settled_before) {
  std::vector<RevisionSpan> stretches;
  CutIntoStretches({first, UINT32_MAX}, settled_before, stretches);
  return stretches;
}

}  // namespace perflab::analyzer
