// What one set of values looks like. Every function needs at least one value.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace perflab::statistics {

// For an even count, the mean of the middle two.
double Median(std::span<const double> values);

// Several times faster than std::sort for a launch's few samples. None may be NaN.
void SortValues(std::span<double> values);

double Mean(std::span<const double> values);

// Of a sample, so with n - 1. Needs two values, as does the next.
double StandardDeviation(std::span<const double> values);

// Half the confidence interval of the mean, by Student's t.
double MarginOfError(std::span<const double> values, double confidence);

// How many values fall in each of `bins` bins from `start`. The outer bins take what lies beyond.
std::vector<uint32_t> CountInBins(std::span<const double> values, double start, double width,
                                  size_t bins);

// Brendan Gregg's m-value: 2 for one mode, about 4 for two of equal height. Empty under 12 values.
std::optional<double> MValue(std::span<const double> values);

}  // namespace perflab::statistics
