#include "analyzer/detect/steps.h"

#include <algorithm>
#include <cmath>

#include "analyzer/detect/series_noise.h"
#include "analyzer/detect/step_candidates.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::detect {
namespace {

using statistics::Median;

// How many points on each side say what a level is.
constexpr size_t kLevelPoints = 30;
constexpr size_t kShortLevel = 10;
constexpr size_t kCandidateRadius = 8;
constexpr double kHintEvidence = 4;
// The spread is taken to be at least the relative threshold over this.
constexpr double kSpreadsInThreshold = 10;

// A level ends where the next starts. `evidence` is for the step at its start.
struct Level {
  size_t start = 0;
  double evidence = HUGE_VAL;
};

// A series cut into constant levels. Step `at` lies between the levels `at - 1` and `at`.
class Fit {
 public:
  Fit(std::span<const double> values, const Floors& floors)
      : values_(values),
        scaled_(Scaled(values, floors.noise)),
        noise_(scaled_, std::max(kLeastSpread, floors.relative / kSpreadsInThreshold)) {
    levels_.emplace_back();
    for (const size_t start : ProposeStarts(scaled_, noise_.spread())) levels_.push_back({start});
    // One new point is too few for the fit, but may be enough in many series together.
    if (levels_.back().start + kShortestLevel < values.size())
      levels_.push_back({values.size() - 1});
    levels_.push_back({values.size()});
    UpdateEvidence(0, levels_.size());
  }

  // Backward elimination: removes the weakest step until all have at least this evidence.
  void Prune(double least) {
    while (true) {
      const auto weakest = std::ranges::min_element(levels_, {}, &Level::evidence);
      if (weakest->evidence >= least) return;
      const size_t at = weakest - levels_.begin();
      levels_.erase(weakest);
      UpdateEvidence(at - std::min<size_t>(at, 2), at + 2);
    }
  }

  // Moves each step to where it fits best, now that its neighbours are known.
  void RefineStarts() {
    for (size_t at = 1; at + 1 < levels_.size(); ++at) {
      const Step step = StepAt(at);
      const auto best = std::ranges::min_element(step.start_costs);
      levels_[at].start = step.first_candidate + (best - step.start_costs.begin());
      if (levels_[at].start != step.start) UpdateEvidence(at - std::min<size_t>(at, 2), at + 3);
    }
  }

  std::vector<Step> Steps() const {
    std::vector<Step> steps;
    for (size_t at = 1; at + 1 < levels_.size(); ++at) {
      if (!IsDrift(at)) steps.push_back(StepAt(at));
    }
    return steps;
  }

 private:
  bool IsLast(size_t level) const { return level + 2 == levels_.size(); }
  size_t Length(size_t level) const { return levels_[level + 1].start - levels_[level].start; }

  // The points just before the step, and just after it.
  std::span<const double> Before(std::span<const double> all, size_t at, size_t most) const {
    return all.first(levels_[at].start).last(std::min(most, Length(at - 1)));
  }
  std::span<const double> After(std::span<const double> all, size_t at, size_t most) const {
    return all.subspan(levels_[at].start, std::min(most, Length(at)));
  }

  // Leaves the shorter of the two levels out of the model, unless both are long.
  Noise::Model ModelFor(size_t at) const {
    const size_t start = levels_[at].start;
    const size_t length_before = Length(at - 1);
    const size_t length_after = Length(at);
    if (std::min(length_before, length_after) > kLevelPoints) return noise_.Without(start, start);
    if (length_after > length_before) return noise_.Without(start - length_before, start);
    // A short excursion that has just ended is being tested too.
    const bool ends_excursion = at > 1 && IsLast(at) && length_before < kShortLevel;
    return noise_.Without(ends_excursion ? start - length_before : start, start + length_after);
  }

  static double NegativeLogLikelihood(const Noise::Model& model, std::span<const double> points,
                                      double level) {
    double sum = 0;
    for (const double point : points) sum += model.NegativeLogLikelihood(point - level);
    return sum / model.variance_inflation();
  }

  // Of a level for each of these adjacent parts, against the best single level for all of them.
  static double LogLikelihoodRatio(const Noise::Model& model,
                                   std::span<const std::span<const double>> parts) {
    const std::span<const double> whole(parts.front().data(),
                                        parts.back().data() + parts.back().size());
    double joined = NegativeLogLikelihood(model, whole, Median(whole));
    double apart = 0;
    for (const std::span<const double> part : parts) {
      const double level = Median(part);
      apart += NegativeLogLikelihood(model, part, level);
      joined = std::min(joined, NegativeLogLikelihood(model, whole, level));
    }
    return joined - apart;
  }

  double EvidenceAt(size_t at) const {
    if (Length(at - 1) < kShortestLevel || (Length(at) < kShortestLevel && !IsLast(at))) {
      // Negative, so that a spike is removed first, and joins the level that it is nearer to.
      const double distance = std::abs(Median(Before(scaled_, at, kLevelPoints)) -
                                       Median(After(scaled_, at, kLevelPoints)));
      return -1 / (kLeastSpread + distance);
    }
    const Noise::Model model = ModelFor(at);
    double evidence = LogLikelihoodRatio(
        model, {{Before(scaled_, at, kEvidencePoints), After(scaled_, at, kEvidencePoints)}});
    // A short excursion to another level shares its evidence between its two steps.
    for (const size_t level : {at - 1, at}) {
      if (level == 0 || IsLast(level) || Length(level) > kLevelPoints) continue;
      const double of_both_steps = LogLikelihoodRatio(
          model, {{Before(scaled_, level, kEvidencePoints), After(scaled_, level, kEvidencePoints),
                   After(scaled_, level + 1, kEvidencePoints)}});
      evidence = std::min(evidence, of_both_steps / 2);
    }
    // A short first level may be the end of such an excursion.
    return at == 1 && Length(0) < kShortLevel ? evidence / 2 : evidence;
  }

  void UpdateEvidence(size_t from, size_t to) {
    for (size_t at = std::max<size_t>(from, 1); at < std::min(to, levels_.size() - 1); ++at)
      levels_[at].evidence = EvidenceAt(at);
  }

  // True if the slope within the two levels explains most of the distance between them.
  bool IsDrift(size_t at) const {
    const auto before = Before(scaled_, at, kEvidencePoints);
    const auto after = After(scaled_, at, kEvidencePoints);
    double rise = 0;
    double run = 0;
    for (const std::span<const double> side : {before, after}) {
      const size_t half = side.size() / 2;
      if (half < kShortestLevel) continue;
      const auto weight = static_cast<double>(half * half);
      rise += weight * (Median(side.last(half)) - Median(side.first(half)));
      run += weight * static_cast<double>(side.size() - half);
    }
    if (run == 0) return false;
    const double distance = Median(after) - Median(before);
    const double slope = rise / run;
    const double explained = slope * static_cast<double>(before.size() + after.size()) / 2;
    constexpr double kMostExplained = 0.6;
    return explained / distance > kMostExplained;
  }

  Step StepAt(size_t at) const {
    Step step{.begin = levels_[at - 1].start,
              .start = levels_[at].start,
              .end = levels_[at + 1].start,
              .before = Median(Before(values_, at, kLevelPoints)),
              .after = Median(After(values_, at, kLevelPoints)),
              .evidence = levels_[at].evidence,
              .spread = noise_.spread()};
    const double old_level = Median(Before(scaled_, at, kLevelPoints));
    const double new_level = Median(After(scaled_, at, kLevelPoints));
    const Noise::Model model = ModelFor(at);
    step.first_candidate = step.start - std::min(kCandidateRadius, Length(at - 1) - 1);
    const size_t last_candidate = step.start + std::min(kCandidateRadius, Length(at) - 1);
    // Starting one point later moves that point from the new level to the old.
    step.start_costs = {0};
    for (size_t point = step.first_candidate; point < last_candidate; ++point) {
      step.start_costs.push_back(step.start_costs.back() +
                                 model.NegativeLogLikelihood(scaled_[point] - old_level) -
                                 model.NegativeLogLikelihood(scaled_[point] - new_level));
    }
    const double best = std::ranges::min(step.start_costs);
    for (double& cost : step.start_costs) cost -= best;
    return step;
  }

  std::span<const double> values_;
  std::vector<double> scaled_;
  Noise noise_;
  std::vector<Level> levels_;  // The last only marks the end.
};

// A quick bound, which spares most series the fit. A level is the median of three or more
// neighbours, or of the last points. So some two points at most three apart are both at least as
// high as it, and some two are both at least as low.
bool MayPassFloors(std::span<const double> values, const Floors& floors) {
  auto [low, high] = std::ranges::minmax(values.last(kShortestLevel - 1));
  for (size_t apart = 1; apart <= 3; ++apart) {
    for (size_t at = apart; at < values.size(); ++at) {
      low = std::min(low, std::max(values[at], values[at - apart]));
      high = std::max(high, std::min(values[at], values[at - apart]));
    }
  }
  return low < 0 || floors.ArePassedBy(low, high);
}

bool IsNearAny(const Step& hint, std::span<const Step> steps) {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return std::max(step.start, hint.start) - std::min(step.start, hint.start) < kShortestLevel;
  });
}

}  // namespace

bool Floors::ArePassedBy(double before, double after) const {
  const double distance = std::abs(after - before);
  return distance > std::max(absolute, noise) &&
         distance > relative * std::min(std::abs(before), std::abs(after));
}

std::vector<Step> FindSteps(std::span<const double> values, const Floors& floors) {
  if (values.size() <= kShortestLevel || !MayPassFloors(values, floors)) return {};
  Fit fit(values, floors);
  const auto steps_with = [&fit](double least_evidence) {
    fit.Prune(least_evidence);
    fit.RefineStarts();
    fit.Prune(least_evidence);
    return fit.Steps();
  };
  std::vector<Step> hints = steps_with(kHintEvidence);
  std::vector<Step> steps = steps_with(kEnoughEvidence);
  std::erase_if(hints, [&](const Step& hint) { return IsNearAny(hint, steps); });
  for (Step& hint : hints) {
    hint.evidence = std::min(hint.evidence, std::nextafter(kEnoughEvidence, 0.0));
    steps.push_back(std::move(hint));
  }
  std::erase_if(steps,
                [&](const Step& step) { return !floors.ArePassedBy(step.before, step.after); });
  std::ranges::sort(steps, {}, &Step::start);
  return steps;
}

}  // namespace perflab::detect
