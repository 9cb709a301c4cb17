#pragma once

#include "absl/time/time.h"
#include "analyzer/alerts/change_scan.h"

namespace perflab::analyzer {

constexpr size_t kSidePoints = 30;
// A platform that has missed this many revisions is not about to report.
constexpr uint32_t kLongestLag = 100;

// All that the series say of a group: also those in which the detector saw nothing by itself.
// A range's first suspect is the first one that was measured.
v1::Finding FindingOf(const ChangeScan& scan, const ChangeGroup& group, absl::Time now);

// The points of a series on each side of a span, the nearest kSidePoints at most. Oldest first.
struct BeforeAndAfter {
  std::vector<double> before;
  std::vector<double> after;
};
BeforeAndAfter ValuesAround(std::span<const Point> points, RevisionSpan span);

}  // namespace perflab::analyzer
