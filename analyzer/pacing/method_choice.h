// Which length a benchmark is launched with, and whether it shares a core. No I/O.
#pragma once

#include <optional>

#include "analyzer/pacing/forecast.h"

namespace perflab::analyzer {

// Both of its arguments must outlive it.
class MethodChoice {
 public:
  MethodChoice(const PacedBenchmark& benchmark, const Forecast& forecast)
      : benchmark_(benchmark), suite_(benchmark.suite), forecast_(forecast) {}

  absl::Duration FirstLength() const;

  // Of the long launch that checks those of `length`.
  absl::Duration CheckLength(absl::Duration length) const;

  // Another method that is likely to settle it sooner: one that has done better, or a new one.
  std::optional<v1::Method> Quicker(const v1::Method& method) const;

 private:
  bool IsWorthLengthening(absl::Duration length, double rounds_left) const;
  absl::Duration FirstSharedLength(absl::Duration length) const;
  std::optional<v1::Method> NewShared(absl::Duration length, double rounds_left) const;

  const PacedBenchmark& benchmark_;
  const model::PacedSuite& suite_;
  const Forecast& forecast_;
};

}  // namespace perflab::analyzer
