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
constexpr size_t kFarthestMisplacement = 8;
constexpr double kHintEvidence = 4;
// Without a floor, a series that repeats one value would find any other infinitely surprising.
constexpr double kSpreadsInThreshold = 10;
constexpr double kLeastSpread = 1e-4;

// A level ends where the next starts. `evidence` is for the step at its start.
struct Level {
  size_t start = 0;
  double evidence = HUGE_VAL;
};

class Fit {
 public:
  Fit(std::span<const double> values, const Floors& floors)
      : values_(values),
        scaled_(Scaled(values, floors.noise)),
        noise_(scaled_, std::max(kLeastSpread, floors.relative / kSpreadsInThreshold)) {
    levels_.emplace_back();
    for (const size_t start : ProposeStarts(scaled_, noise_.spread())) levels_.push_back({start});
    // One new point is too few for the fit, but many series together can make a case of it.
    if (levels_.back().start + kShortestLevel < values.size())
      levels_.push_back({values.size() - 1});
    levels_.push_back({values.size()});
    Weigh(0, levels_.size());
  }

  // Joins levels across the weakest step, until all are clear but for hints that end the series.
  void Prune(double least) {
    while (true) {
      const auto weakest = std::ranges::min_element(levels_, {}, &Level::evidence);
      if (weakest->evidence >= least) return;
      const size_t at = weakest - levels_.begin();
      levels_.erase(weakest);
      Weigh(at - std::min<size_t>(at, 2), at + 2);
    }
  }

  // Moves each step to where it fits best, now that its neighbours are known.
  void Settle() {
    for (size_t at = 1; at + 1 < levels_.size(); ++at) {
      const Step step = StepAt(at);
      levels_[at].start = step.first_place +
                          (std::ranges::min_element(step.misplacement) - step.misplacement.begin());
      if (levels_[at].start != step.start) Weigh(at - std::min<size_t>(at, 2), at + 3);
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
  size_t Length(size_t level) const { return levels_[level + 1].start - levels_[level].start; }

  // The points just before the step, and just after it.
  std::span<const double> Before(std::span<const double> all, size_t at, size_t most) const {
    return all.first(levels_[at].start).last(std::min(most, Length(at - 1)));
  }
  std::span<const double> After(std::span<const double> all, size_t at, size_t most) const {
    return all.subspan(levels_[at].start, std::min(most, Length(at)));
  }

  Noise::Model ModelFor(size_t at) const {
    const size_t start = levels_[at].start;
    if (std::min(Length(at - 1), Length(at)) > kLevelPoints) return noise_.Without(start, start);
    if (Length(at) > Length(at - 1)) return noise_.Without(start - Length(at - 1), start);
    // A short stay that has just ended is on trial too.
    const bool ends_stay = at > 1 && at + 2 == levels_.size() && Length(at - 1) < kShortLevel;
    return noise_.Without(start - (ends_stay ? Length(at - 1) : 0), start + Length(at));
  }

  static double Surprise(const Noise::Model& model, std::span<const double> points, double level) {
    double sum = 0;
    for (const double point : points) sum += model.Surprise(point - level);
    return sum / model.lingering();
  }

  // What is lost by giving neighbouring stretches one level.
  static double Gain(const Noise::Model& model, std::span<const std::span<const double>> parts) {
    const std::span<const double> whole(parts.front().data(),
                                        parts.back().data() + parts.back().size());
    double joined = Surprise(model, whole, Median(whole));
    double apart = 0;
    for (const std::span<const double> part : parts) {
      const double level = Median(part);
      apart += Surprise(model, part, level);
      joined = std::min(joined, Surprise(model, whole, level));
    }
    return joined - apart;
  }

  double EvidenceAt(size_t at) const {
    const bool last = at + 2 == levels_.size();
    if (Length(at - 1) < kShortestLevel || (Length(at) < kShortestLevel && !last)) {
      // A spike goes first, into the level that it is nearer.
      return -1 / (kLeastSpread + std::abs(Median(Before(scaled_, at, kLevelPoints)) -
                                           Median(After(scaled_, at, kLevelPoints))));
    }
    const Noise::Model model = ModelFor(at);
    double evidence =
        Gain(model, {{Before(scaled_, at, kWitnesses), After(scaled_, at, kWitnesses)}});
    // A short stay at another level has two steps to pay for.
    for (const size_t stay : {at - 1, at}) {
      if (stay == 0 || stay + 2 == levels_.size() || Length(stay) > kLevelPoints) continue;
      const double both =
          Gain(model, {{Before(scaled_, stay, kWitnesses), After(scaled_, stay, kWitnesses),
                        After(scaled_, stay + 1, kWitnesses)}});
      evidence = std::min(evidence, both / 2);
    }
    // A short first level may be the end of such a stay.
    return at == 1 && Length(0) < kShortLevel ? evidence / 2 : evidence;
  }

  void Weigh(size_t from, size_t to) {
    for (size_t at = std::max<size_t>(from, 1); at < std::min(to, levels_.size() - 1); ++at)
      levels_[at].evidence = EvidenceAt(at);
  }

  // True if the slope within the two levels explains most of the distance between them.
  bool IsDrift(size_t at) const {
    const auto before = Before(scaled_, at, kWitnesses);
    const auto after = After(scaled_, at, kWitnesses);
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
    const double explained = rise / run * static_cast<double>(before.size() + after.size()) / 2;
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
    step.first_place = step.start - std::min(kFarthestMisplacement, Length(at - 1) - 1);
    step.misplacement = {0};
    for (size_t point = step.first_place;
         point < step.start + std::min(kFarthestMisplacement, Length(at) - 1); ++point) {
      step.misplacement.push_back(step.misplacement.back() +
                                  model.Surprise(scaled_[point] - old_level) -
                                  model.Surprise(scaled_[point] - new_level));
    }
    const double best = std::ranges::min(step.misplacement);
    for (double& cost : step.misplacement) cost -= best;
    return step;
  }

  std::span<const double> values_;
  std::vector<double> scaled_;
  Noise noise_;
  std::vector<Level> levels_;  // The last only marks the end.
};

// A level is the median of three or more neighbours, or of the last points. So it is no higher than
// two points that are at most three apart, and no lower. Most series never pass the floors even so.
bool MayPass(std::span<const double> values, const Floors& floors) {
  auto [low, high] = std::ranges::minmax(values.last(kShortestLevel - 1));
  for (size_t apart = 1; apart <= 3; ++apart) {
    for (size_t at = apart; at < values.size(); ++at) {
      low = std::min(low, std::max(values[at], values[at - apart]));
      high = std::max(high, std::min(values[at], values[at - apart]));
    }
  }
  return low < 0 || floors.ArePassedBy(low, high);
}

}  // namespace

bool Floors::ArePassedBy(double before, double after) const {
  const double distance = std::abs(after - before);
  return distance > std::max(absolute, noise) &&
         distance > relative * std::min(std::abs(before), std::abs(after));
}

std::vector<Step> FindSteps(std::span<const double> values, const Floors& floors) {
  if (values.size() <= kShortestLevel || !MayPass(values, floors)) return {};
  Fit fit(values, floors);
  fit.Prune(kHintEvidence);
  fit.Settle();
  fit.Prune(kHintEvidence);
  std::vector<Step> hints = fit.Steps();
  fit.Prune(kEnoughEvidence);
  fit.Settle();
  fit.Prune(kEnoughEvidence);
  std::vector<Step> steps = fit.Steps();
  std::erase_if(hints, [&](const Step& hint) {
    return std::ranges::any_of(steps, [&](const Step& step) {
      return std::max(step.start, hint.start) - std::min(step.start, hint.start) < kShortestLevel;
    });
  });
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
