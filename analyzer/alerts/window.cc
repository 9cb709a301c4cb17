#include "analyzer/alerts/window.h"

#include <algorithm>

namespace perflab::analyzer {
namespace {

// How far from a point a step may be that it decides.
constexpr uint32_t kInfluence = 30;
constexpr uint32_t kLongestSegment = 128;

void CutIntoSegments(RevisionSpan whole, uint32_t settled_before,
                     std::vector<RevisionSpan>& segments) {
  if (whole.first >= settled_before) return;
  const uint32_t last = std::min(whole.last, settled_before + kSegmentOverlap);
  for (uint32_t first = whole.first;; first += kLongestSegment - kSegmentOverlap) {
    segments.push_back({first, std::min(first + kLongestSegment - 1, last)});
    if (segments.back().last == last) return;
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

std::vector<RevisionSpan> SegmentsAround(std::span<const uint32_t> positions,
                                         uint32_t settled_before) {
  std::vector<RevisionSpan> affected;
  for (const uint32_t position : positions) {
    const RevisionSpan own{position - std::min(position, kInfluence), position + kInfluence};
    if (affected.empty() || !affected.back().Overlaps(own)) affected.push_back(own);
    affected.back().last = own.last;
  }
  std::vector<RevisionSpan> segments;
  for (const RevisionSpan& whole : affected) CutIntoSegments(whole, settled_before, segments);
  return segments;
}

std::vector<RevisionSpan> SegmentsFrom(uint32_t first, uint32_t settled_before) {
  std::vector<RevisionSpan> segments;
  CutIntoSegments({first, UINT32_MAX}, settled_before, segments);
  return segments;
}

}  // namespace perflab::analyzer
