#include "analyzer/matrix/verdict.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analyzer/matrix/options.h"
#include "analyzer/matrix/results_comparer.h"
#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/launch_spread.h"
#include "analyzer/statistics/rank_tests.h"
#include "config/settings.h"
#include "formats/core/result.h"
#include "model/instruction_counts.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

constexpr double kConfidence = 0.95;
// So that 100 against 105 is not past 5% by a rounding error.
constexpr double kRounding = 1e-12;

// Expresses changes as gains, which are positive when the diff is better and change only their sign
// when the sides are swapped. A gain is the logarithm of the speed ratio wherever there is one.
class Scale {
 public:
  Scale(const v1::Subject& subject, const CellValues& values)
      : sign_(subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER ? -1 : 1),
        base_(values.base.median),
        diff_(values.diff.median),
        logarithms_(AllPositive(values.base.tested) && AllPositive(values.diff.tested)) {}

  bool has_ratio() const { return logarithms_ || (base_ > 0 && diff_ > 0); }

  // Values whose differences, base minus diff, can be turned into gains.
  std::vector<double> Transform(std::vector<double> values) const {
    for (double& value : values) value = sign_ * (logarithms_ ? std::log(value) : value);
    return values;
  }

  double Gain(double difference) const {
    return logarithms_ ? difference : GainOfAmount(difference);
  }

  // The gain of a factor whose logarithm is `size`.
  double GainOfFactor(double size) const {
    return has_ratio() ? size : size * std::max(std::abs(base_), std::abs(diff_));
  }

  double Limit(const v1::Threshold& threshold, double times = 1) const {
    if (threshold.has_nanoseconds())
      return GainOfAmount(times * threshold.nanoseconds()) + kRounding;
    const double share = times * threshold.relative();
    return has_ratio() ? std::log1p(share) + kRounding
                       : share * std::min(std::abs(base_), std::abs(diff_));
  }

 private:
  static bool AllPositive(std::span<const double> values) {
    return std::ranges::all_of(values, [](double value) { return value > 0; });
  }

  // The log ratio of two values that lie `amount` apart around the medians' geometric mean.
  double GainOfAmount(double amount) const {
    if (base_ <= 0 || diff_ <= 0) return amount;
    return 2 * std::asinh(amount / (2 * std::sqrt(base_) * std::sqrt(diff_)));
  }

  double sign_;
  double base_;
  double diff_;
  bool logarithms_;
};

bool IsCounted(const v1::Subject& subject) {
  return subject.metric() == formats::kAllocated || subject.metric() == formats::kAllocations ||
         subject.metric() == formats::kSize ||
         (model::IsInstructionCount(subject) && subject.unit() != model::kEstimatedCountersUnit);
}

// What is counted, not timed, needs only one value. Any other metric must show that it does not
// vary, and a time never can: equal times come from a coarse clock.
bool IsExact(const v1::Subject& subject, const CellValues& values) {
  const bool counted = IsCounted(subject);
  const auto constant = [&](const SideValues& side) {
    const std::vector<double>& all = side.samples.empty() ? side.tested : side.samples;
    return (counted || all.size() >= kFewestRounds) &&
           std::ranges::count(all, side.median) == std::ssize(all);
  };
  return !IsTime(subject) && constant(values.base) && constant(values.diff);
}

bool IsEarlyDecision(const CellValues& values) {
  return values.schedule == RoundSchedule::kByBatch &&
         values.base.tested.size() < model::kRoundSchedule.back();
}

// What a change's whole interval must be past, where the threshold is `limit`. Testing again and
// again gives chance many tries, and few rounds give an interval of less confidence.
double ClearanceOf(const CellValues& values, double limit, const statistics::Interval& interval) {
  if (values.schedule != RoundSchedule::kPaced)
    return IsEarlyDecision(values) || values.has_few_launches() ? limit : 0;
  if (!values.layouts.empty()) return limit;
  // The threshold is no obstacle to noise that is many times its size.
  const size_t rounds = values.base.tested.size();
  const double share_of_width = std::max(5.0 / static_cast<double>(rounds), 0.2);
  const double by_threshold = rounds < model::kPacedRoundSchedule[1] ? limit : limit / 2;
  return std::max(by_threshold, share_of_width * (interval.high - interval.low));
}

// Alpha spending: over all decision points, the chances of missing the ratio add up to under 5%.
double ConfidenceOf(const CellValues& values) {
  constexpr double kAtFirstDecision = 0.992;  // The most that eight values can reach.
  constexpr double kAtMiddleDecision = 0.9972;
  constexpr double kAtLastDecision = 0.975;
  const size_t rounds = values.base.tested.size();
  if (!values.layouts.empty()) return kAtFirstDecision;
  if (values.schedule == RoundSchedule::kFixed) return kConfidence;
  if (values.schedule == RoundSchedule::kPaced && rounds < model::kPacedRoundSchedule.front())
    return kConfidence;
  if (rounds < model::kRoundSchedule[1]) return kAtFirstDecision;
  return IsEarlyDecision(values) || values.schedule == RoundSchedule::kPaced ? kAtMiddleDecision
                                                                             : kAtLastDecision;
}

// A layout's rounds share its luck, so each layout counts once.
std::vector<double> ByLayout(std::vector<double> differences, std::span<const uint32_t> layouts) {
  if (layouts.size() != differences.size()) return differences;
  std::map<uint32_t, std::vector<double>> grouped;
  for (size_t at = 0; at < layouts.size(); ++at) grouped[layouts[at]].push_back(differences[at]);
  differences.clear();
  for (const auto& [layout, own] : grouped) differences.push_back(statistics::Median(own));
  return differences;
}

// A machine that flips between two speeds gives pairs that agree closely or not at all, which suits
// the sign test.
statistics::Shift ShiftOfRounds(std::span<const double> differences, const CellValues& values) {
  const statistics::Shift by_ranks = statistics::PairedShift(differences, ConfidenceOf(values));
  if (values.schedule != RoundSchedule::kPaced || !by_ranks.interval) return by_ranks;
  const statistics::Shift by_signs = statistics::MedianShift(differences, ConfidenceOf(values));
  const auto width = [](const statistics::Interval& one) { return one.high - one.low; };
  return by_signs.interval && width(*by_signs.interval) < width(*by_ranks.interval) ? by_signs
                                                                                    : by_ranks;
}

// Counts have no outliers, so Student's interval serves where there are too few for ranks.
statistics::Interval IntervalOfCounts(std::span<const double> differences) {
  const double mean = statistics::Mean(differences);
  const double error = statistics::MarginOfError(differences, 0.99);
  return {mean - error, mean + error};
}

statistics::Shift GainOf(const v1::Subject& subject, const CellValues& values, const Scale& scale,
                         bool exact) {
  std::vector<double> base = scale.Transform(values.base.tested);
  const std::vector<double> diff = scale.Transform(values.diff.tested);
  statistics::Shift shift;
  if (exact || values.basis == v1::BASIS_SUMMARY) {
    const std::vector<double> medians = scale.Transform({values.base.median, values.diff.median});
    shift.estimate = medians[0] - medians[1];
    if (exact) shift.interval = {.low = shift.estimate, .high = shift.estimate};
  } else if (values.basis == v1::BASIS_ROUNDS) {
    // The differences overwrite the base's values, to spare an allocation.
    std::ranges::transform(base, diff, base.begin(), std::minus());
    const std::vector<double> differences = ByLayout(std::move(base), values.layouts);
    shift = ShiftOfRounds(differences, values);
    if (!shift.interval && model::IsInstructionCount(subject) &&
        differences.size() >= model::kFewestCountedRounds)
      shift.interval = IntervalOfCounts(differences);
  } else {
    shift = statistics::UnpairedShift(base, diff, kConfidence);
  }
  shift.estimate = scale.Gain(shift.estimate);
  if (shift.interval)
    shift.interval = {scale.Gain(shift.interval->low), scale.Gain(shift.interval->high)};
  return shift;
}

// How unsure a side's median is, as a logarithm, where it has too few samples for ranks.
double UncertaintyOf(const SideValues& side) {
  if (side.median == 0) return 0;
  double uncertainty = 0;
  if (!side.samples.empty()) {
    const auto [least, most] = std::ranges::minmax(side.samples);
    uncertainty = side.samples.size() < kFewestRounds
                      ? (most - least) / 2
                      : statistics::MarginOfError(side.samples, kConfidence);
  } else if (const v1::Summary& stated = *side.summaries.front(); stated.has_error()) {
    uncertainty = std::min(stated.error(), stated.has_stddev() ? stated.stddev() : stated.error());
  }
  return std::log1p(std::abs(uncertainty / side.median));
}

// A launch's samples share one moment and one memory layout, so they cannot show this spread.
void AllowForLaunches(const CellValues& values, double deviation, const Scale& scale,
                      statistics::Shift& gain) {
  if (!gain.interval) {
    const double uncertainty =
        scale.GainOfFactor(std::hypot(UncertaintyOf(values.base), UncertaintyOf(values.diff)));
    gain.interval = {gain.estimate - uncertainty, gain.estimate + uncertainty};
  }
  const double margin = scale.GainOfFactor(statistics::MarginFromDeviation(
      deviation, values.base.launches.size(), values.diff.launches.size()));
  // The wider holds, since the spread between launches includes that within them.
  gain.interval = {std::min(gain.interval->low, gain.estimate - margin),
                   std::max(gain.interval->high, gain.estimate + margin)};
}

// A harness spreads its own few bytes and events over all operations.
double LeastChangeOf(const v1::Subject& subject) {
  if (subject.metric() == formats::kAllocated) return 1;
  return subject.unit() == formats::kCountPerOperation || subject.unit() == "classes/op" ? 0.01 : 0;
}

v1::Threshold NoiseFor(const v1::Subject& subject, const v1::MatrixOptions& options) {
  return options.rules().empty() ? options.noise() : RuleOf(options, subject.benchmark()).noise();
}

void SetVerdict(const v1::Subject& subject, const statistics::Shift& gain, const Scale& scale,
                const CellValues& values, const v1::MatrixOptions& options, v1::Cell& cell) {
  const v1::Threshold threshold = ThresholdFor(subject, options);
  const double limit = scale.Limit(threshold);
  const double size = std::abs(gain.estimate);
  const auto [low, high] = *gain.interval;
  const double farthest_bound = std::max(-low, high);
  const double floor = IsTime(subject) ? scale.Limit(NoiseFor(subject, options)) : 0;
  const double clearance = ClearanceOf(values, limit, *gain.interval);
  const bool may_be_chance = low <= clearance && high >= -clearance;
  if (std::abs(cell.diff() - cell.base()) < LeastChangeOf(subject)) {
    cell.set_verdict(v1::VERDICT_SAME);
  } else if (size <= limit || may_be_chance) {
    cell.set_verdict(v1::VERDICT_SAME);
    const bool may_be_large = size > limit || farthest_bound > scale.Limit(threshold, 2);
    cell.set_inconclusive(may_be_large && farthest_bound > floor);
  } else if (IsTime(subject) && size <= floor) {
    cell.set_verdict(v1::VERDICT_NOISE);
  } else {
    cell.set_verdict(gain.estimate < 0 ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER);
  }
}

void JudgeByInterval(const v1::Subject& subject, const CellValues& values,
                     const v1::MatrixOptions& options, v1::Cell& cell) {
  cell.set_exact(IsExact(subject, values));
  const Scale scale(subject, values);
  statistics::Shift gain = GainOf(subject, values, scale, cell.exact());
  const bool is_ranked = gain.interval && !cell.exact();
  if (values.has_few_launches() && !cell.exact()) {
    const LaunchSpread spread = IsCounted(subject) ? LaunchSpread() : values.spread;
    AllowForLaunches(values, spread.deviation, scale, gain);
    cell.set_launch_spread(std::expm1(spread.deviation));
    cell.set_spread_source(spread.source);
  }
  if (scale.has_ratio() && std::isnormal(std::exp(gain.estimate))) {
    cell.set_ratio(std::exp(gain.estimate));
  } else if (cell.base() == cell.diff()) {
    cell.set_ratio(1);
  }
  if (!gain.interval) return;
  if (is_ranked) cell.set_p_value(gain.p_value);
  if (cell.has_ratio() && (scale.has_ratio() || gain.interval->low == gain.interval->high)) {
    cell.set_ratio_low(std::exp(gain.interval->low));
    cell.set_ratio_high(std::exp(gain.interval->high));
  }
  SetVerdict(subject, gain, scale, values, options, cell);
}

}  // namespace

v1::Cell JudgeCell(const v1::Subject& subject, const CellValues& values,
                   const v1::MatrixOptions& options) {
  v1::Cell cell;
  cell.set_basis(values.basis);
  cell.set_base(values.base.median);
  cell.set_diff(values.diff.median);
  cell.set_base_count(static_cast<uint32_t>(values.base.tested.size()));
  cell.set_diff_count(static_cast<uint32_t>(values.diff.tested.size()));
  cell.set_layouts(
      static_cast<uint32_t>(std::set(values.layouts.begin(), values.layouts.end()).size()));
  if (options.results_comparer()) {
    JudgeAsResultsComparer(subject, values, options, cell);
  } else if (!values.base.tested.empty()) {
    JudgeByInterval(subject, values, options, cell);
  }
  const bool changed = cell.verdict() == v1::VERDICT_SLOWER || cell.verdict() == v1::VERDICT_FASTER;
  if (changed && subject.direction() == v1::DIRECTION_UNSPECIFIED) {
    cell.set_verdict(v1::VERDICT_UNKNOWN);
    cell.set_message("changed, but nothing says which way is better");
  }
  if (cell.verdict() == v1::VERDICT_UNKNOWN) cell.set_inconclusive(true);
  return cell;
}

bool MediansDiffer(const v1::Subject& subject, const v1::Cell& cell,
                   const v1::MatrixOptions& options) {
  if (cell.status() != v1::STATUS_OK || !cell.has_base() || !cell.has_diff()) return false;
  const double least = std::min(std::abs(cell.base()), std::abs(cell.diff()));
  const double change = std::abs(cell.diff() - cell.base());
  const auto is_past = [&](const v1::Threshold& size) {
    return change >= LeastChangeOf(subject) &&
           change > size.nanoseconds() + size.relative() * least;
  };
  return is_past(ThresholdFor(subject, options)) &&
         (!IsTime(subject) || is_past(NoiseFor(subject, options)));
}

std::optional<double> SpeedRatio(const v1::Subject& subject, double base, double diff) {
  if (base == diff) return 1;
  if (base <= 0 || diff <= 0) return std::nullopt;
  return subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER ? diff / base : base / diff;
}

v1::Threshold ThresholdFor(const v1::Subject& subject, const v1::MatrixOptions& options) {
  return config::ThresholdOf(subject, options.rules().empty()
                                          ? options.threshold()
                                          : RuleOf(options, subject.benchmark()).threshold());
}

bool TimeAndCountDisagree(const v1::Cell& time, double count_ratio) {
  constexpr double kLeastShare = 0.25;
  if (!time.has_ratio() || count_ratio <= 0) return false;
  const double count = std::log(count_ratio);
  if (time.verdict() == v1::VERDICT_SLOWER || time.verdict() == v1::VERDICT_FASTER)
    return count / std::log(time.ratio()) < kLeastShare;
  if (!time.has_ratio_low() || std::abs(count) < config::kDefaultInstructionThreshold) return false;
  return std::log(count < 0 ? time.ratio_low() : time.ratio_high()) / count < kLeastShare;
}

bool IsTime(const v1::Subject& subject) { return subject.unit() == formats::kNanoseconds; }

}  // namespace perflab::analyzer
