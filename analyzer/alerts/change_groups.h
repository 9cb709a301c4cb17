// Gathers the changes that share a cause. docs/design/detection.md gives the rules and their
// reasons.
#pragma once

#include <set>
#include <vector>

#include "analyzer/alerts/series_changes.h"

namespace perflab::analyzer {

struct ChangeGroup {
  const SeriesChange& first() const { return *members.front(); }

  std::vector<const SeriesChange*> members;
  ChangeLocation location;
  // That of its best benchmark, over all machines.
  double evidence = 0;
  std::set<uint32_t> platforms;
  // Those on which one series would be enough for an alert.
  std::set<uint32_t> sure_platforms;
  // What experiments have ruled out: platforms, and the series of another cause.
  std::set<uint32_t> spared_platforms;
  std::set<uint32_t> foreign_series;
};

// What a group needs for an alert, when this many series could each raise a false one.
double EvidenceNeeded(size_t series);

// Each change is in one group, which points to it. Those with enough evidence come first.
// `points` counts those of all series.
std::vector<ChangeGroup> GroupChanges(const BranchHistory& history,
                                      std::span<const SeriesChange> changes, double evidence_needed,
                                      size_t points);

}  // namespace perflab::analyzer
