#include "analyzer/detect/step_candidates.h"

#include <algorithm>
#include <cmath>

namespace perflab::detect {
namespace {

// Losses are half a squared distance in spreads, up to the price of a spike.
constexpr float kPriceOfSpike = 3.5F;
constexpr float kPriceOfChange = 5;
constexpr double kLevelsPerSpread = 2;
// Keeps the time linear in the length, however far the series ranges.
constexpr size_t kBlock = 256;

// Viterbi's algorithm over the levels near the values of `block`.
void ProposeWithin(std::span<const double> block, double spread, std::vector<size_t>& starts) {
  std::vector<float> points(block.size());
  std::vector<float> levels;
  for (size_t at = 0; at < block.size(); ++at) {
    points[at] = static_cast<float>((block[at] - block.front()) / spread);
    const auto level =
        static_cast<float>(std::round(points[at] * kLevelsPerSpread) / kLevelsPerSpread);
    // There are far fewer levels than points.
    const auto place =
        levels.begin() + std::ranges::count_if(levels, [&](float other) { return other < level; });
    if (place == levels.end() || *place != level) levels.insert(place, level);
  }

  std::vector<float> losses(levels.size());
  std::vector<int> since(levels.size());
  std::vector<int> best_since(points.size());  // Where the best fit up to each last changed.
  float best = 0;
  for (int at = 0; at < std::ssize(points); ++at) {
    const float fresh = best + kPriceOfChange;
    const float point = points[at];
    for (size_t level = 0; level < levels.size(); ++level) {
      const float loss = losses[level];
      const float distance = point - levels[level];
      const float price = distance * distance / 2;
      since[level] = fresh < loss ? at : since[level];
      losses[level] =
          (fresh < loss ? fresh : loss) + (kPriceOfSpike < price ? kPriceOfSpike : price);
    }
    const auto lowest = std::ranges::min_element(losses);
    best = *lowest;
    best_since[at] = since[lowest - losses.begin()];
  }
  for (int start = best_since.back(); start > 0; start = best_since[start - 1])
    starts.push_back(start);
}

}  // namespace

std::vector<size_t> ProposeStarts(std::span<const double> values, double spread) {
  // Each block is fitted with some of its neighbours, and speaks only for itself.
  constexpr size_t kMargin = 64;
  std::vector<size_t> starts;
  for (size_t first = 0, last = 0; last < values.size(); first = last) {
    last = values.size() - first <= kBlock + kMargin ? values.size() : first + kBlock;
    const size_t from = first - std::min(first, kMargin);
    std::vector<size_t> found;
    ProposeWithin(values.subspan(from, std::min(values.size(), last + kMargin) - from), spread,
                  found);
    for (const size_t start : found) {
      if (from + start >= first && from + start < last) starts.push_back(from + start);
    }
  }
  std::ranges::sort(starts);
  return starts;
}

}  // namespace perflab::detect
