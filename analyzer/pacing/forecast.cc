#include "analyzer/pacing/forecast.h"

#include <algorithm>
#include <cmath>

#include "analyzer/matrix/verdict.h"
#include "analyzer/pacing/method_validity.h"
#include "model/instruction_counts.h"
#include "model/measuring_method.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

using model::kPacedRoundSchedule;
using model::LengthOf;

// A known length fades with each job that agrees, so that the fourth tries a step shorter. Else
// every chance disagreement would slow all later jobs.
constexpr double kFading = 0.6;

// The rounds after which an interval is narrow enough for a verdict.
double RoundsFor(double spread, double limit) {
  constexpr double kStandardErrorsEachWay = 2.9;
  constexpr double kThresholdsOfRoom = 1.3;
  return limit > 0 ? std::pow(kStandardErrorsEachWay * spread / (kThresholdsOfRoom * limit), 2) : 0;
}

// How many times steadier a launch of `longer` is taken to be, back to back.
double NoiseReduction(absl::Duration shorter, absl::Duration longer) {
  if (shorter == absl::ZeroDuration() || longer == absl::ZeroDuration()) return 1;
  return std::sqrt(absl::FDivDuration(longer, shorter));
}

}  // namespace

bool StartsSlowly(const model::PacedSuite& suite) {
  constexpr int kBenchmarksInBatch = 16;
  return suite.batch > 1 &&
         suite.start > suite.lengths.shortest * suite.lengths_spent * kBenchmarksInBatch;
}

Forecast::Forecast(const PacedBenchmark& benchmark) : benchmark_(benchmark) {
  const auto found = benchmark.suite.known.find(benchmark.listed);
  if (found != benchmark.suite.known.end()) known_ = found->second;
}

absl::Duration Forecast::CostOf(absl::Duration length) const {
  const model::PacedSuite& suite = benchmark_.suite;
  const size_t batch_size = std::min(suite.BatchSizeFor(length), suite.listed.size());
  return suite.start / batch_size + length * suite.lengths_spent;
}

double Forecast::PriceOf(absl::Duration other, absl::Duration length) const {
  return kPacedRoundSchedule.front() *
         (other == length ? 1 : absl::FDivDuration(CostOf(other), CostOf(length)));
}

double Forecast::LimitOf(const v1::Subject& subject, double base) const {
  const v1::Threshold threshold = ThresholdFor(subject, benchmark_.criteria.options);
  return std::log1p(threshold.has_relative() ? threshold.relative()
                                             : threshold.nanoseconds() / std::max(base, 1.0));
}

// Where it is not yet known which metrics it has.
double Forecast::UsualLimit() const {
  v1::Subject subject;
  subject.set_benchmark(benchmark_.listed);
  return std::log1p(ThresholdFor(subject, benchmark_.criteria.options).relative());
}

absl::Duration Forecast::ShortestSharedLength(absl::Duration length) const {
  return std::max(length, benchmark_.suite.lengths.shortest * 2);
}

// At once, noise falls about as fast as launches grow. It is remembered for the shortest.
double Forecast::SharedNoiseReduction(const v1::KnownNoise& noise, absl::Duration length) const {
  const absl::Duration least = ShortestSharedLength(absl::Nanoseconds(noise.length_ns()));
  return least == absl::ZeroDuration() ? 1 : absl::FDivDuration(length, least);
}

std::optional<double> Forecast::KnownSpread(const v1::Method& method) const {
  if (method.at_once()) {
    if (!known_.has_spread_at_once()) return std::nullopt;
    return known_.spread_at_once() / SharedNoiseReduction(known_, LengthOf(method));
  }
  if (!known_.has_spread()) return std::nullopt;
  return known_.spread() / NoiseReduction(absl::Nanoseconds(known_.length_ns()), LengthOf(method));
}

std::optional<double> Forecast::KnownRounds(const v1::Method& method) const {
  const std::optional<double> spread = KnownSpread(method);
  return spread ? std::optional(RoundsFor(*spread, UsualLimit())) : std::nullopt;
}

Forecast::Noisiness Forecast::NoisinessOf(const v1::Method& method) const {
  Noisiness worst;
  for (const auto& [subject, arm, values] :
       benchmark_.rounds.Comparisons(benchmark_.criteria, method)) {
    const double spread = SpreadOf(values).value_or(0);
    const double rounds = RoundsFor(spread, LimitOf(*subject, values.base.median));
    if (rounds > worst.rounds) worst = {spread, rounds};
  }
  return worst;
}

double Forecast::RoundsLeft(const v1::Method& method, absl::Duration unit) const {
  const uint32_t whole = benchmark_.rounds.CountRounds(method).whole;
  double rounds = OwnRounds(method);
  // So few rounds tell little of the noise.
  if (whole <= kProbeRounds) rounds = (rounds + KnownRounds(method).value_or(0)) / 2;
  const double to_decision_point = 1.0 * NextDecisionPoint(whole, method) - whole;
  // One that has outlasted its estimate will likely do so by more.
  const double overrun = whole / 2.0;
  const double left = std::max({rounds - whole, to_decision_point, overrun});
  return left * PriceOf(LengthOf(method), unit) / kPacedRoundSchedule.front();
}

// A benchmark that is known to be steady needs only the fewest rounds that have an interval. One
// that is known to be noisy skips the decision points that could not settle it.
uint32_t Forecast::FirstDecisionPoint(const v1::Method& method) const {
  if (benchmark_.suite.counts_instructions) return model::kFewestCountedRounds;
  const std::optional<double> spread = KnownSpread(method);
  if (!spread || benchmark_.suite.has_layouts) return kPacedRoundSchedule.front();
  if (*spread <= UsualLimit() / 2) return kFewestRounds;
  const double rounds =
      std::min<double>(RoundsFor(*spread, UsualLimit()) / 2, kPacedRoundSchedule[2]);
  return *std::ranges::lower_bound(kPacedRoundSchedule, static_cast<uint32_t>(rounds));
}

bool Forecast::IsDecisionPoint(uint32_t rounds, const v1::Method& method) const {
  const uint32_t first = FirstDecisionPoint(method);
  return rounds == first || rounds >= kPacedRoundSchedule.back() ||
         (rounds > first && std::ranges::binary_search(kPacedRoundSchedule, rounds));
}

uint32_t Forecast::NextDecisionPoint(uint32_t rounds, const v1::Method& method) const {
  if (rounds >= kPacedRoundSchedule.back()) return rounds + 1;
  const uint32_t first = FirstDecisionPoint(method);
  return rounds < first ? first : *std::ranges::upper_bound(kPacedRoundSchedule, rounds);
}

std::optional<v1::KnownNoise> Forecast::Noise() const {
  const BenchmarkRounds& rounds = benchmark_.rounds;
  const std::optional<absl::Duration> agreed = AgreedLength(benchmark_);
  if (!agreed) return std::nullopt;
  // One that was only chosen for its noise or its slow start is no lower bound.
  const bool disagreed = *agreed > LengthOf(rounds.launches().front().launch->method());
  const absl::Duration faded = absl::Nanoseconds(known_.length_ns()) * kFading;
  const absl::Duration least =
      disagreed ? *agreed : std::max(faded, benchmark_.suite.lengths.shortest);
  v1::KnownNoise noise;
  noise.set_listed(benchmark_.listed);
  noise.set_length_ns(absl::ToInt64Nanoseconds(least));
  for (const v1::Method& method : rounds.Methods()) {
    if (LengthOf(method) < *agreed || rounds.CountRounds(method).whole < kProbeRounds) continue;
    const double spread = NoisinessOf(method).spread;
    if (method.at_once()) {
      noise.set_spread_at_once(
          std::max(spread * SharedNoiseReduction(noise, LengthOf(method)), noise.spread_at_once()));
    } else if (LengthOf(method) == *agreed) {
      noise.set_spread(spread * NoiseReduction(least, LengthOf(method)));
    }
  }
  if (!noise.has_spread()) return std::nullopt;
  if (const auto before = KnownSpread(model::MethodOf(least)); before && !disagreed)
    noise.set_spread((noise.spread() + *before) / 2);
  return noise;
}

}  // namespace perflab::analyzer
