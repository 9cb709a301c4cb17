#include "analyzer/statistics/adaptive_m_value.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "analyzer/statistics/descriptive.h"

namespace perflab::statistics {
namespace {

// One value in another bin can change the word that is printed, so the constants and the order of
// arithmetic here are not free to change.
constexpr size_t kFewestForAdaptiveModes = 12;
constexpr double kEdgeGrid = 0.0001;
constexpr double kNegligible = 1e-9;
constexpr double kBinSlack = 0.1;        // Of a bin's width.
constexpr double kLeastBinShare = 0.02;  // Of the values in it.
constexpr size_t kMostEdgesForValue = 10;

double DownToGrid(double value) { return std::floor(value / kEdgeGrid) * kEdgeGrid; }
double UpToGrid(double value) { return std::ceil(value / kEdgeGrid) * kEdgeGrid; }

double InterpolatedQuartile(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const double beyond = position - static_cast<double>(below);
  return sorted[below] * (1 - beyond) + sorted[below + 1] * beyond;
}

// Drops the outliers, by Tukey's fences.
std::span<const double> WithinFences(std::span<const double> sorted) {
  const double lower = InterpolatedQuartile(sorted, 0.25);
  const double upper = InterpolatedQuartile(sorted, 0.75);
  const double margin = 1.5 * (upper - lower);
  return {std::ranges::lower_bound(sorted, lower - margin),
          std::ranges::upper_bound(sorted, upper + margin)};
}

// The middle of the most values that fit within `width`, and of the tightest such group.
double DensestPoint(std::span<const double> sorted, double width) {
  std::span<const double> best = sorted.first(1);
  size_t end = 0;
  for (size_t start = 0; start < sorted.size(); ++start) {
    while (end < sorted.size() && sorted[end] - sorted[start] < width) ++end;
    const std::span<const double> group = sorted.subspan(start, end - start);
    const bool tighter = group.back() - group.front() < best.back() - best.front();
    if (group.size() > best.size() || (group.size() == best.size() && tighter)) best = group;
  }
  return (best.front() + best.back()) / 2;
}

// Splits the first range that is too wide, over and over. Empty if that does not end.
std::vector<double> BinEdges(std::span<const double> sorted, double width) {
  std::vector<double> edges = {DownToGrid(sorted.front() - width / 2),
                               UpToGrid(sorted.back() + width / 2)};
  const auto too_wide = [&](double low, double high) {
    return high - low > std::max(width * (1 + 2 * kBinSlack), (low + high) / 2 * kLeastBinShare);
  };
  for (auto settled = ptrdiff_t{0}; edges.size() <= kMostEdgesForValue * sorted.size();) {
    const auto range = std::adjacent_find(edges.begin() + settled, edges.end(), too_wide);
    if (range == edges.end()) return edges;
    const double low = range[0];
    const double high = range[1];
    const auto first = std::ranges::upper_bound(sorted, low - kNegligible);
    const auto last = std::lower_bound(first, sorted.end(), high - kNegligible);
    if (first == last) {
      edges.insert(range + 1, DownToGrid(low + width));
      ++settled;
      continue;
    }
    const double centre = DensestPoint({first, last}, width);
    const double half_width = std::max(width, centre * kLeastBinShare) / 2;
    const auto clear_of_low = [&](double edge) { return edge > low + width * kBinSlack; };
    if (const double before = DownToGrid(centre - half_width); clear_of_low(before)) {
      edges.insert(range + 1, before);
      continue;
    }
    const double after = DownToGrid(std::min(centre + half_width, high));
    if (clear_of_low(after) && after < high - width * kBinSlack) edges.insert(range + 1, after);
    ++settled;
  }
  return {};
}

// Removes the edge between each narrow bin and its narrower neighbour.
void JoinNarrowBins(std::span<const double> sorted, double width, std::vector<double>& edges) {
  const auto width_of = [&](ptrdiff_t bin) {
    return bin >= 0 && bin + 1 < std::ssize(edges) ? edges[bin + 1] - edges[bin]
                                                   : std::numeric_limits<double>::infinity();
  };
  for (ptrdiff_t bin = 0; bin + 1 < std::ssize(edges) && edges.size() > 2;) {
    const double largest_so_far =
        *(std::lower_bound(sorted.begin() + 1, sorted.end(), edges[bin + 1]) - 1);
    if (width_of(bin) >= std::max(width / 3, largest_so_far * kLeastBinShare)) {
      ++bin;
    } else {
      const bool joins_previous = width_of(bin - 1) < width_of(bin + 1);
      edges.erase(edges.begin() + (joins_previous ? bin : bin + 1));
    }
  }
}

std::optional<double> MValueAtWidth(std::span<const double> sorted, double width) {
  width = UpToGrid(std::max(width, kEdgeGrid));
  if (sorted.back() - sorted.front() < width) return 2;
  std::vector<double> edges = BinEdges(sorted, width);
  const auto under = [&](double edge) {
    return std::ranges::lower_bound(sorted, edge) - sorted.begin();
  };
  // Empty bins at either end take no part.
  while (edges.size() > 1 && under(edges[1]) == 0) edges.erase(edges.begin());
  while (edges.size() > 1 && under(edges.end()[-2]) == under(edges.back())) edges.pop_back();
  if (edges.size() < 2) return std::nullopt;
  JoinNarrowBins(sorted, width, edges);

  // The m-value is the histogram's total variation, from zero and back to zero, over its peak.
  ptrdiff_t counted = 0;
  ptrdiff_t height = 0;
  ptrdiff_t peak = 0;
  ptrdiff_t variation = 0;
  for (const double edge : std::span(edges).subspan(1)) {
    const ptrdiff_t count = std::max(under(edge) - counted, ptrdiff_t{0});
    variation += std::abs(count - height);
    height = count;
    peak = std::max(peak, height);
    counted += count;
  }
  return static_cast<double>(variation + height) / static_cast<double>(peak);
}

}  // namespace

std::optional<double> AdaptiveMValue(std::span<const double> values) {
  if (values.size() < kFewestForAdaptiveModes) return std::nullopt;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::span<const double> kept = WithinFences(sorted);
  if (kept.size() < 2) return std::nullopt;
  // Three quarters of Scott's width, then each double of it until one bin holds everything.
  double width = 3.5 * StandardDeviation(kept) / std::pow(kept.size(), 1.0 / 3) * 0.75;
  if (width < kNegligible) width = 1;
  for (double highest = 0; std::isfinite(width / kEdgeGrid); width *= 2) {
    const std::optional<double> m_value = MValueAtWidth(kept, width);
    if (!m_value) break;
    highest = std::max(highest, *m_value);
    if (width > kept.back() - kept.front()) return highest;
  }
  return std::nullopt;
}

}  // namespace perflab::statistics
