// The m-value that BenchmarkDotNet's tools report, for output that must match theirs.
#pragma once

#include <optional>
#include <span>

namespace perflab::statistics {

// Brendan Gregg's m-value over the adaptive histograms of Perfolizer 0.2.1, whose bins form around
// the densest values. It finds modes in plain noise more often than MValue. Empty under 12 values,
// and where that library gives up.
std::optional<double> AdaptiveMValue(std::span<const double> values);

}  // namespace perflab::statistics
