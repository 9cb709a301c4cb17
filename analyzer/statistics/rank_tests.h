// How far one set of values lies from another. Rank-based, because one disturbed launch would swamp
// a mean. Every function needs at least one value in each set.
#pragma once

#include <optional>
#include <span>

namespace perflab::statistics {

struct Interval {
  double low = 0;
  double high = 0;
};

struct Shift {
  double estimate = 0;  // Hodges and Lehmann's.
  // Empty if there are too few values to reach the confidence.
  std::optional<Interval> interval;
  double p_value = 1;  // Two-sided, for no shift.
};

// From the differences within pairs, by Wilcoxon's signed-rank test.
Shift PairedShift(std::span<const double> differences, double confidence);

// The same by the sign test, with their median for the estimate. Its interval is the narrower where
// most pairs agree closely and the rest are far out.
Shift MedianShift(std::span<const double> differences, double confidence);

// `first` minus `second`, by Mann and Whitney's test.
Shift UnpairedShift(std::span<const double> first, std::span<const double> second,
                    double confidence);

}  // namespace perflab::statistics
