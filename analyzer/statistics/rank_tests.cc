#include "analyzer/statistics/rank_tests.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "analyzer/statistics/distributions.h"

namespace perflab::statistics {
namespace {

std::vector<double> Sorted(std::span<const double> values, double factor = 1) {
  std::vector<double> sorted(values.begin(), values.end());
  for (double& value : sorted) value *= factor;
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  return sorted;
}

// The sums of one value from each of two sorted lists, in order. There may be billions, so they are
// counted and never stored.
struct PairSums {
  uint64_t size() const {
    return unordered ? rows.size() * (rows.size() + 1) / 2 : rows.size() * columns.size();
  }

  // The sum of this rank, from 0. Bisects the range of values, and each time snaps its ends to real
  // sums.
  double operator[](uint64_t index) const {
    double low = rows.front() + columns.front();
    double high = rows.back() + columns.back();
    while (low < high) {
      double pivot = std::midpoint(low, high);
      if (!(pivot < high)) pivot = low;
      uint64_t at_most = 0;
      double below = low;
      double above = high;
      size_t end = columns.size();
      for (size_t row = 0; row < rows.size(); ++row) {
        while (end > 0 && rows[row] + columns[end - 1] > pivot) --end;
        const size_t begin = unordered ? row : 0;
        if (end > begin) {
          at_most += end - begin;
          below = std::max(below, rows[row] + columns[end - 1]);
        }
        if (const size_t next = std::max(begin, end); next < columns.size()) {
          above = std::min(above, rows[row] + columns[next]);
        }
      }
      if (at_most > index) {
        high = below;
      } else {
        low = above;
      }
    }
    return low;
  }

  std::vector<double> rows;
  std::vector<double> columns;
  bool unordered = false;  // The lists are one, and each pair of it counts once.
};

// The same for few sums, which is the usual case, and several times faster there: they are stored
// with the bin that each falls in, so that finding one means ordering only its own bin.
class BinnedSums {
 public:
  static constexpr size_t kMostSums = 2048;

  static bool Fits(const PairSums& pairs) {
    const double range =
        (pairs.rows.back() + pairs.columns.back()) - (pairs.rows.front() + pairs.columns.front());
    return pairs.size() <= kMostSums && std::isnormal(range) && std::isnormal(kBins / range);
  }

  explicit BinnedSums(const PairSums& pairs) {
    const double low = pairs.rows.front() + pairs.columns.front();
    const double scale = (kBins - 1) / (pairs.rows.back() + pairs.columns.back() - low);
    size_t size = 0;
    for (size_t row = 0; row < pairs.rows.size(); ++row) {
      const double own = pairs.rows[row];
      for (const double other : std::span(pairs.columns).subspan(pairs.unordered ? row : 0))
        sums_[size++] = own + other;
    }
    for (size_t at = 0; at < size; ++at) {
      const auto bin = static_cast<uint8_t>((sums_[at] - low) * scale);
      bins_[at] = bin;
      ++counts_[bin];
    }
    size_ = size;
  }

  uint64_t size() const { return size_; }

  double operator[](uint64_t index) const {
    int bin = 0;
    for (; index >= counts_[bin]; ++bin) index -= counts_[bin];
    std::array<double, kMostSums> in_bin;
    size_t from = 0;
    for (size_t found = 0; found < counts_[bin]; ++found) {
      const auto* next = static_cast<const uint8_t*>(std::memchr(&bins_[from], bin, size_ - from));
      from = next - bins_.data();
      in_bin[found] = sums_[from++];
    }
    std::nth_element(in_bin.begin(), in_bin.begin() + index, in_bin.begin() + counts_[bin]);
    return in_bin[index];
  }

 private:
  static constexpr int kBins = 256;

  std::array<double, kMostSums> sums_;
  std::array<uint8_t, kMostSums> bins_;
  std::array<uint16_t, kBins> counts_ = {};
  size_t size_ = 0;
};

// A rank statistic's distribution when nothing has changed.
struct NullDistribution {
  // How many of the lowest values of the statistic together have no more than this chance.
  uint64_t CountInTail(double chance) const {
    if (!exact.empty()) return std::ranges::upper_bound(exact, chance) - exact.begin();
    // The normal approximation, with a correction for continuity.
    const double last = mean - 0.5 + NormalQuantile(chance) * std::sqrt(variance);
    return last < 0 ? 0 : static_cast<uint64_t>(last) + 1;
  }

  double TwoSidedP(double statistic, double variance_lost_to_ties) const {
    const double lower = mean - std::abs(statistic - mean);
    if (!exact.empty() && variance_lost_to_ties == 0) {
      return std::min(1.0, 2 * exact[static_cast<size_t>(lower)]);
    }
    const double corrected_variance = variance - variance_lost_to_ties;
    if (corrected_variance > 0) {
      const double z = (lower + 0.5 - mean) / std::sqrt(corrected_variance);
      return std::min(1.0, 2 * NormalCdf(z));
    }
    return 1;
  }

  std::span<const double> exact;  // Empty for large samples.
  double mean = 0;
  double variance = 0;
};

NullDistribution SignedRankNull(size_t pairs) {
  const auto n = static_cast<double>(pairs);
  return {.exact = pairs <= kMostExactPairs ? SignedRankCdf(pairs) : std::span<const double>(),
          .mean = n * (n + 1) / 4,
          .variance = n * (n + 1) * (2 * n + 1) / 24};
}

NullDistribution RankSumNull(size_t first, size_t second) {
  const auto pairs = static_cast<double>(first * second);
  return {.exact = first + second <= kMostExactValues ? RankSumCdf(first, second)
                                                      : std::span<const double>(),
          .mean = pairs / 2,
          .variance = pairs * static_cast<double>(first + second + 1) / 12};
}

// The sum of t³ - t over the runs of equal values.
double TieWeight(std::span<const double> sorted) {
  double weight = 0;
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::find_if(run + 1, sorted.end(), [&](double next) { return next != *run; });
    const auto length = static_cast<double>(end - run);
    weight += length * length * length - length;
    run = end;
  }
  return weight;
}

// How many of `sorted` are under `value`, an equal one counting as half.
double CountUnder(std::span<const double> sorted, double value) {
  const auto [from, to] = std::ranges::equal_range(sorted, value);
  return static_cast<double>((from - sorted.begin()) + (to - sorted.begin())) / 2;
}

// The Hodges-Lehmann estimate is the median of the sums. Its interval leaves out as many of them at
// each end as the test would reject.
template <typename Sums>
Shift ShiftAmong(const Sums& sums, const NullDistribution& null, double confidence) {
  const uint64_t count = sums.size();
  Shift shift{.estimate = sums[count / 2]};
  if (count % 2 == 0) shift.estimate = std::midpoint(sums[count / 2 - 1], shift.estimate);
  // The allowance keeps a tail of exactly 2.5% from being lost to rounding.
  if (const uint64_t tail = null.CountInTail((1 - confidence) / 2 + 1e-12); tail > 0) {
    shift.interval = {.low = sums[tail - 1], .high = sums[count - tail]};
  }
  return shift;
}

Shift ShiftOf(const PairSums& sums, const NullDistribution& null, double confidence) {
  return BinnedSums::Fits(sums) ? ShiftAmong(BinnedSums(sums), null, confidence)
                                : ShiftAmong(sums, null, confidence);
}

// Mann and Whitney's U: in how many pairs `first` is the greater, a tie counting as half.
double CountGreaterInSorted(std::span<const double> first, std::span<const double> second) {
  size_t under = 0;
  size_t at_most = 0;
  size_t halves = 0;
  for (const double value : first) {
    while (under < second.size() && second[under] < value) ++under;
    at_most = std::max(at_most, under);
    while (at_most < second.size() && second[at_most] == value) ++at_most;
    halves += under + at_most;
  }
  return static_cast<double>(halves) / 2;
}

}  // namespace

Shift PairedShift(std::span<const double> differences, double confidence) {
  // The sums of two halves are the Walsh averages.
  const std::vector<double> halves = Sorted(differences, 0.5);
  Shift shift = ShiftOf({.rows = halves, .columns = halves, .unordered = true},
                        SignedRankNull(halves.size()), confidence);
  // Zeros take no part in the test, and ties get their mean rank.
  std::vector<double> sizes;
  for (const double difference : differences) {
    if (difference != 0) sizes.push_back(std::abs(difference));
  }
  std::ranges::sort(sizes);
  double positive_ranks = 0;
  for (const double difference : differences) {
    if (difference > 0) positive_ranks += CountUnder(sizes, difference) + 0.5;
  }
  const double variance_lost_to_ties = TieWeight(sizes) / 48;
  shift.p_value = SignedRankNull(sizes.size()).TwoSidedP(positive_ranks, variance_lost_to_ties);
  return shift;
}

Shift MedianShift(std::span<const double> differences, double confidence) {
  const std::vector<double> sorted = Sorted(differences);
  const size_t count = sorted.size();
  Shift shift{.estimate = std::midpoint(sorted[(count - 1) / 2], sorted[count / 2])};
  // The narrowest pair of order statistics that has the confidence.
  for (size_t dropped = 0; dropped < count / 2; ++dropped) {
    const double chance_of_miss = 2 * FairBinomialCdf(dropped, count);
    if (chance_of_miss > 1 - confidence) break;
    shift.interval = {sorted[dropped], sorted[count - 1 - dropped]};
  }
  const auto negative =
      static_cast<size_t>(std::ranges::count_if(sorted, [](double one) { return one < 0; }));
  const auto positive =
      static_cast<size_t>(std::ranges::count_if(sorted, [](double one) { return one > 0; }));
  shift.p_value =
      std::min(1.0, 2 * FairBinomialCdf(std::min(negative, positive), negative + positive));
  return shift;
}

Shift UnpairedShift(std::span<const double> first, std::span<const double> second,
                    double confidence) {
  const NullDistribution null = RankSumNull(first.size(), second.size());
  PairSums differences{.rows = Sorted(first), .columns = Sorted(second)};
  std::vector<double> all(first.size() + second.size());
  std::ranges::merge(differences.rows, differences.columns, all.begin());
  const double greater = CountGreaterInSorted(differences.rows, differences.columns);
  // With the second list negated, the sums are the differences.
  std::ranges::reverse(differences.columns);
  for (double& value : differences.columns) value = -value;

  Shift shift = ShiftOf(differences, null, confidence);
  const auto n = static_cast<double>(all.size());
  const double variance_lost_to_ties = null.variance * TieWeight(all) / (n * n * n - n);
  shift.p_value = null.TwoSidedP(greater, variance_lost_to_ties);
  return shift;
}

}  // namespace perflab::statistics
