// How many rounds a benchmark is likely to take with each method, and what they cost. No I/O.
#pragma once

#include <optional>

#include "analyzer/pacing/benchmark_rounds.h"

namespace perflab::analyzer {

// True if starting a launch takes longer than measuring a whole batch.
bool StartsSlowly(const model::PacedSuite& suite);

// From a benchmark's own rounds, and from what earlier jobs found. It must outlive this.
class Forecast {
 public:
  explicit Forecast(const PacedBenchmark& benchmark);

  const v1::KnownNoise& known() const { return known_; }

  // The benchmark's share of a launch.
  absl::Duration CostOf(absl::Duration length) const;
  // The cost of reaching the first decision point with `other`, in rounds of `length`.
  double PriceOf(absl::Duration other, absl::Duration length) const;

  // Its threshold, as a log ratio.
  double LimitOf(const v1::Subject& subject, double base) const;

  // The rounds that its noise calls for: as earlier jobs found it, and as its own rounds show it.
  std::optional<double> KnownRounds(const v1::Method& method) const;
  double OwnRounds(const v1::Method& method) const { return NoisinessOf(method).rounds; }
  // In rounds of the length `unit`.
  double RoundsLeft(const v1::Method& method, absl::Duration unit) const;

  // A decision point is a number of rounds after which its verdicts are judged, and it may stop.
  bool IsDecisionPoint(uint32_t rounds, const v1::Method& method) const;
  uint32_t NextDecisionPoint(uint32_t rounds, const v1::Method& method) const;

  // Of a launch at once. In a shorter one the arms would take turns, and not meet the same noise.
  absl::Duration ShortestSharedLength(absl::Duration length) const;

  // For later jobs. Empty if its launches tell nothing.
  std::optional<v1::KnownNoise> Noise() const;

 private:
  // Of its noisiest metric.
  struct Noisiness {
    double spread = 0;
    double rounds = 0;
  };

  Noisiness NoisinessOf(const v1::Method& method) const;
  double UsualLimit() const;
  double SharedNoiseReduction(const v1::KnownNoise& noise, absl::Duration length) const;
  std::optional<double> KnownSpread(const v1::Method& method) const;
  uint32_t FirstDecisionPoint(const v1::Method& method) const;

  const PacedBenchmark& benchmark_;
  v1::KnownNoise known_;
};

}  // namespace perflab::analyzer
