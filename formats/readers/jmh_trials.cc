#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/text/escape.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/jmh.h"

namespace perflab::formats::jmh {
namespace {

// Profilers also give totals and rates for an iteration, which grow when the code gets faster.
Direction DirectionOfSecondary(absl::string_view label, absl::string_view unit) {
  if (absl::StartsWith(unit, "ops/") || unit == "insns/clk") return Direction::kHigherIsBetter;
  if (absl::EndsWith(unit, "/op") || unit == "clks/insn" || absl::StartsWith(label, "mempool."))
    return Direction::kLowerIsBetter;
  return Direction::kUnknown;
}

}  // namespace

void Trials::Observe(const Trial& trial) {
  SameNameTrials& same_name = by_name_[trial.name];
  if (same_name.time_trials + same_name.throughput_trials == 0) same_name.threads = trial.threads;
  same_name.threads_differ |= same_name.threads != trial.threads;
  if (trial.mode == "thrpt") {
    ++same_name.throughput_trials;
  } else {
    ++same_name.time_trials;
  }
}

size_t Trials::Add(const Trial& trial) {
  const SameNameTrials& same_name = by_name_[trial.name];
  if (same_name.are_one_benchmark()) return out_.FindOrAddBenchmark(trial.location, trial.name);
  return out_.NewBenchmark(
      trial.location, trial.name,
      absl::StrCat(trial.mode,
                   same_name.threads_differ ? absl::StrCat(", threads=", trial.threads) : ""));
}

Collector::Slot Trials::Measure(const Trial& trial, size_t benchmark, absl::string_view label,
                                absl::string_view unit) {
  // Older versions put a middle dot before a label, and the method before a percentile.
  constexpr absl::string_view kDot = "\u00b7";
  if (const size_t dot = label.rfind(kDot); dot != absl::string_view::npos)
    label.remove_prefix(dot + kDot.size());
  const bool is_throughput = trial.mode == "thrpt";
  Unit measured = NormaliseUnit(unit);
  std::string metric;
  if (label.empty()) {
    if (is_throughput) measured.direction = Direction::kHigherIsBetter;
    if (!is_throughput && measured.name != kNanoseconds) {
      source_.Fail(trial.location, "the unit ", text::Quoted(unit),
                   " should be a time for each operation unless the mode is thrpt");
    }
    metric = std::string(MetricForUnit(measured));
  } else if (absl::EndsWith(label, "gc.alloc.rate.norm")) {
    metric = std::string(kAllocated);
  } else {
    const SameNameTrials& same_name = by_name_[trial.name];
    measured.direction = DirectionOfSecondary(label, unit);
    metric = label == kThroughput ? "throughput_counter" : CounterMetric(label);
    if (is_throughput && same_name.are_one_benchmark() && same_name.time_trials > 0)
      metric += " (thrpt)";
  }
  const Collector::Slot slot = out_.Measure(trial.location, benchmark, metric, measured);
  if (!trial.threads.empty())
    out_.SetDefinition(slot, absl::StrCat(trial.mode, " ", trial.threads));
  return slot;
}

Score ScoreOf(Location location, absl::string_view written, absl::string_view parameters) {
  const size_t colon = std::min(written.find(':'), written.size());
  return {.trial = {location, absl::StrCat(written.substr(0, colon), parameters.empty() ? "" : "(",
                                           parameters, parameters.empty() ? "" : ")")},
          .label = absl::ClippedSubstr(written, colon + 1)};
}

void AddScores(const std::vector<Score>& scores, Source& source, Collector& out) {
  Trials trials(source, out);
  for (const Score& one : scores) {
    if (one.label.empty()) trials.Observe(one.trial);
  }
  absl::flat_hash_map<std::string, size_t> benchmarks;
  const auto key_of = [](const Trial& trial) {
    return absl::StrCat(trial.mode, trial.threads, trial.name);
  };
  for (const Score& one : scores) {
    if (!source.ok()) return;
    if (!one.label.empty() && !std::isfinite(one.score)) continue;
    const auto [known, is_new] = benchmarks.try_emplace(key_of(one.trial));
    if (is_new || one.label.empty()) known->second = trials.Add(one.trial);
    const Collector::Slot slot = trials.Measure(one.trial, known->second, one.label, one.unit);
    if (one.label.empty() && one.score == 0) {
      source.Warn(one.trial.location, text::Quoted(one.trial.name),
                  " is too small to be printed in ", text::Quoted(one.unit),
                  ", so it counts as skipped; use -tu, or -rf json");
      out.SetOutcome(slot, Outcome::kSkipped, "too small for its unit");
    }
    out.SetSummary(one.trial.location, slot,
                   Summary{.centre = one.score, .mean = one.score, .error = one.error});
  }
}

}  // namespace perflab::formats::jmh
