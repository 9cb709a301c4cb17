// The changes in one series that the code may have caused.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analyzer/alerts/change_location.h"
#include "analyzer/detect/steps.h"
#include "analyzer/history/branch_history.h"

namespace perflab::analyzer {

struct SeriesChange {
  uint32_t series = 0;
  bool worse = false;
  bool creep = false;
  bool clear = false;       // By this series alone.
  bool too_recent = false;  // Too near the end to be told from a spike.
  double before = 0;
  double after = 0;
  double size = 0;    // The logarithm of the larger over the smaller.
  size_t length = 0;  // The points of its shorter side.
  double evidence = 0;
  double spread = 0;
  ChangeLocation location;
  std::optional<ChangeLocation> undone;  // Where the series came back.
  bool undoes = false;                   // It only takes back an earlier one.
};

// `steps` are those of `points`. A change within one of `accepted` has become the baseline.
std::vector<SeriesChange> ChangesInSeries(const BranchHistory& history, uint32_t series,
                                          std::span<const Point> points,
                                          std::span<const detect::Step> steps,
                                          const detect::Floors& floors,
                                          std::span<const RevisionSpan> accepted);

// True if a series that went from `before` to `after` has, at `now`, come back or gone further.
bool HasComeBack(double before, double after, double now, const detect::Floors& floors);

}  // namespace perflab::analyzer
