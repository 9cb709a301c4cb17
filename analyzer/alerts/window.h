// Which part of a history detection reads. docs/design/detection.md gives the reasons. No I/O.
#pragma once

#include <span>
#include <vector>

#include "analyzer/detect/steps.h"
#include "analyzer/history/branch_history.h"

namespace perflab::analyzer {

// A step among a series' last points may still be raised, moved or withdrawn. An older one is
// settled, and lives on in its alert.
constexpr uint32_t kUnsettledPoints = 84;
constexpr uint32_t kWindowPoints = kUnsettledPoints + detect::kEvidencePoints;

// Two scans may put a step a little apart, and neither must leave it to the other.
constexpr uint32_t kSegmentOverlap = 8;

// A drift too slow for the window is sought in so many points, so many revisions apart.
constexpr uint32_t kSlowCreepPoints = 64;
constexpr uint32_t kSlowCreepStride = 13;

// What one scan may change.
struct ScanFocus {
  enum class Kind : uint8_t {
    kLatest,     // What is not settled, in each series' last kWindowPoints.
    kSegment,    // What lies in `segment`, in the points around it.
    kSlowCreep,  // Nothing, but it may raise creep.
  };

  Kind kind = Kind::kLatest;
  RevisionSpan segment;
};

// The position before which the steps of this window are settled.
uint32_t SettledBefore(std::span<const Point> window);
// The latest of them, over all series.
uint32_t SettledBefore(const BranchHistory& windows);

// The settled segments that new points at these positions may change, oldest first. The positions
// are in order.
std::vector<RevisionSpan> SegmentsAround(std::span<const uint32_t> positions,
                                         uint32_t settled_before);

// Those that cover all that is settled from `first` on.
std::vector<RevisionSpan> SegmentsFrom(uint32_t first, uint32_t settled_before);

}  // namespace perflab::analyzer
