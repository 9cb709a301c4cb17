// Probability distributions. Boost.Math is slow to compile, so it stays behind this header.
#pragma once

#include <cstddef>
#include <span>

namespace perflab::statistics {

double NormalCdf(double z);
double NormalQuantile(double probability);
double StudentQuantile(double probability, double degrees_of_freedom);

// The largest sizes for which intervals use the exact distributions below. RankSumCdf can count up
// to 67 values.
constexpr size_t kMostExactPairs = 50;
constexpr size_t kMostExactValues = 64;

// Element k is the chance, with no change and no ties, that the statistic is k or less: Wilcoxon's
// signed-rank sum over `pairs`, or Mann and Whitney's U over `first` and `second` values.
// The tables last as long as the calling thread.
std::span<const double> SignedRankCdf(size_t pairs);
std::span<const double> RankSumCdf(size_t first, size_t second);

// The chance of at most `successes` in `trials`, each of which succeeds half of the time.
double FairBinomialCdf(size_t successes, size_t trials);

}  // namespace perflab::statistics
