// How far launches of unchanged code lie apart. All values but a series' own are logarithms.
// docs/design/statistics.md gives the method, and the recordings that its constants were chosen on.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace perflab::statistics {

constexpr size_t kFewestValuesForMargin = 8;
// Of a series, only the last so many values count.
constexpr size_t kMostHistoryPointsForMargin = 50;

// A margin is the distance that the change between two launches of unchanged code stays within, at
// least 95% of the time. Both estimates of it are empty for too few values.

// From the changes of many benchmarks between the same two launches, some of which may be real. If
// all moved together, the machine may have, by as much as a launch usually does.
std::optional<double> MarginFromChanges(std::span<const double> changes, double usual_deviation);

// From one benchmark's own values along its history, which may have steps. Empty unless all are
// positive.
std::optional<double> MarginFromHistory(std::span<const double> values);

// The margin between the medians of that many launches, if one launch has this standard deviation;
// and the reverse.
double MarginFromDeviation(double deviation, size_t first_launches, size_t second_launches);
double DeviationFromMargin(double margin, size_t first_launches, size_t second_launches);

// Pools an `expected` standard deviation with those of each side's own launches.
double PooledDeviation(double expected, std::span<const double> first,
                       std::span<const double> second);

}  // namespace perflab::statistics
