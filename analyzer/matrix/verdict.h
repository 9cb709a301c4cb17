// From values to a verdict. docs/design/statistics.md gives the rules and their reasons.
#pragma once

#include <optional>

#include "analyzer/matrix/cell_values.h"

namespace perflab::analyzer {

// Fills in everything about an OK cell but its platform and distributions. `options` is complete.
v1::Cell JudgeCell(const v1::Subject& subject, const CellValues& values,
                   const v1::MatrixOptions& options);

// True if the medians lie further apart than the threshold and the noise floor, firmly or not.
bool MediansDiffer(const v1::Subject& subject, const v1::Cell& cell,
                   const v1::MatrixOptions& options);

// Under 1 is worse. 1 for equal values, else empty unless both are positive.
std::optional<double> SpeedRatio(const v1::Subject& subject, double base, double diff);

// The threshold that applies to this subject: a time says nothing of other units.
v1::Threshold ThresholdFor(const v1::Subject& subject, const v1::MatrixOptions& options);

// True if one of the two has clearly moved, and the other by less than a quarter as much, or the
// other way. `count_ratio` is a speed ratio, as that of the time is.
bool TimeAndCountDisagree(const v1::Cell& time, double count_ratio);

// True if a run that rechecks would measure this cell again.
inline bool DeservesRecheck(const v1::Cell& cell) {
  return cell.verdict() == v1::VERDICT_SLOWER && !cell.exact();
}

bool IsTime(const v1::Subject& subject);

// True if going from `before` to `after` is for the worse.
inline bool IsWorse(const v1::Subject& subject, double before, double after) {
  return (subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER) == (after < before);
}

}  // namespace perflab::analyzer
