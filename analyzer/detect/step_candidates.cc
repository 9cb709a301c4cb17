#include "analyzer/detect/step_candidates.h"

#include <algorithm>
#include <cmath>

namespace perflab::detect {
namespace {

// A point's loss is half its squared distance from its level, in spreads. The cap allows for
// spikes.
constexpr float kMostPointLoss = 3.5F;
constexpr float kChangePenalty = 5;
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
    const auto slot =
        levels.begin() + std::ranges::count_if(levels, [&](float other) { return other < level; });
    if (slot == levels.end() || *slot != level) levels.insert(slot, level);
  }

  std::vector<float> losses(levels.size());
  std::vector<int> last_change(levels.size());       // Of the best fit that ends at each level.
  std::vector<int> best_last_change(points.size());  // Of the best fit up to each point.
  float best = 0;
  for (int at = 0; at < std::ssize(points); ++at) {
    const float loss_if_changed = best + kChangePenalty;
    const float point = points[at];
    // The hot loop, so it only selects and never branches.
    for (size_t level = 0; level < levels.size(); ++level) {
      const float loss_if_kept = losses[level];
      const float distance = point - levels[level];
      const float point_loss = distance * distance / 2;
      last_change[level] = loss_if_changed < loss_if_kept ? at : last_change[level];
      const float loss_so_far = loss_if_changed < loss_if_kept ? loss_if_changed : loss_if_kept;
      const float capped_loss = kMostPointLoss < point_loss ? kMostPointLoss : point_loss;
      losses[level] = loss_so_far + capped_loss;
    }
    const auto lowest = std::ranges::min_element(losses);
    best = *lowest;
    best_last_change[at] = last_change[lowest - losses.begin()];
  }
  for (int start = best_last_change.back(); start > 0; start = best_last_change[start - 1])
    starts.push_back(start);
}

}  // namespace

std::vector<size_t> ProposeStarts(std::span<const double> values, double spread) {
  // Each block is fitted with a margin of its neighbours' points, but keeps only its own starts.
  constexpr size_t kMargin = 64;
  std::vector<size_t> starts;
  for (size_t first = 0, last = 0; last < values.size(); first = last) {
    last = values.size() - first <= kBlock + kMargin ? values.size() : first + kBlock;
    const size_t from = first - std::min(first, kMargin);
    const size_t to = std::min(values.size(), last + kMargin);
    std::vector<size_t> found;
    ProposeWithin(values.subspan(from, to - from), spread, found);
    for (const size_t start : found) {
      if (from + start >= first && from + start < last) starts.push_back(from + start);
    }
  }
  std::ranges::sort(starts);
  return starts;
}

}  // namespace perflab::detect
