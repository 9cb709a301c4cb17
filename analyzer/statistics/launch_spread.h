// How far launches of unchanged code lie apart. All values but a series' own are logarithms.
// docs/statistics.md gives the method, and the recordings that its constants were chosen on.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace perflab::statistics {

constexpr size_t kFewestForReach = 8;
// Of a series, only the last so many values count.
constexpr size_t kMostHistoryPointsForMargin = 50;

// Both give the distance that a change between two launches stays within, nineteen times in twenty
// or more often. They are empty for too few values.

// From how far many benchmarks moved between the same two launches. Some may have really changed.
// If all moved together, so may the machine have, as far as a launch usually does.
std::optional<double> ReachOfMoves(std::span<const double> moves, double usual_deviation);

// From one benchmark's own values along its history, which may have steps. None unless all are
// positive.
std::optional<double> ReachOfSeries(std::span<const double> values);

// The reach of a change between the medians of that many launches, if one launch has this standard
// deviation; and the reverse.
double ReachOf(double deviation, size_t first_launches, size_t second_launches);
double DeviationOf(double reach, size_t first_launches, size_t second_launches);

// A standard deviation that was `expected`, corrected by what each side's own launches show.
double WithOwnLaunches(double expected, std::span<const double> first,
                       std::span<const double> second);

}  // namespace perflab::statistics
