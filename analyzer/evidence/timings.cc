#include "analyzer/evidence/timings.h"

#include <algorithm>
#include <cmath>
#include "analyzer/evidence/profile_diff.h"
#include "config/split_suites.h"
#include "config/validate.h"
#include "formats/core/result.h"
#include "model/instruction_counts.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

// Another metric on the same platform, of the same benchmark unless `other` is one. Or null.
const SeriesResult* Measured(const Difference& difference, const ExperimentResult& outcome,
                        absl::string_view metric, const std::string& other = "") {
  const v1::Movement& own = difference.series.series;
  const auto found = std::ranges::find_if(outcome.series_results, [&](const SeriesResult& one) {
    return one.series.subject().metric() == metric && one.cell.status() == v1::STATUS_OK &&
           one.series.subject().benchmark() ==
               (other.empty() ? own.subject().benchmark() : other) &&
           one.series.machine() == own.machine() &&
           one.series.configuration() == own.configuration();
  });
  return found == outcome.series_results.end() ? nullptr : &*found;
}

// By the rounds' own ratio, which is steadier than that of two medians.
BySide<double> TimesOf(const SeriesResult& reading) {
  const bool is_rate = reading.series.subject().metric() == formats::kThroughput;
  const double base = is_rate ? 1e9 / reading.series.before() : reading.series.before();
  return {base, base / reading.cell.ratio()};
}

// A server's time is its CPU time for a request, unless requests have come to wait.
Timings TimingsOfServer(const Difference& difference, const std::string& suite,
                        v1::Evidence& evidence) {
  const auto first_of = [&](std::initializer_list<absl::string_view> metrics) {
    const SeriesResult* first = nullptr;
    for (const absl::string_view metric : metrics) {
      const SeriesResult* one = Measured(difference, difference.direct, metric);
      // There, if the load has several benchmarks.
      if (one == nullptr) one = Measured(difference, difference.direct, metric, suite);
      if (one == nullptr || !one->cell.has_ratio() || !std::isnormal(one->series.before()))
        continue;
      *evidence.add_counts() =
          CountOf(absl::StrCat(metric, " (", one->series.subject().unit(), ")"),
                  one->series.before(), one->series.after());
      if (first == nullptr) first = one;
    }
    return first;
  };
  const SeriesResult* pace = first_of({formats::kThroughput, formats::kTime});
  const SeriesResult* busy = first_of({formats::kCpuTimePerRequest, formats::kCpuTime});
  first_of({formats::kPeakMemory, formats::kStartupTime});
  const SeriesResult* time = busy == nullptr ? pace : busy;
  Timings timings;
  if (time == nullptr) return timings;
  timings.time = TimesOf(*time);
  if (busy != nullptr && pace != nullptr && pace->HasChanged()) {
    const BySide<double> whole = TimesOf(*pace);
    const BySide<double> cpu = timings.time;
    // On a busy machine work too brings waiting, but then in its usual proportion.
    const size_t quicker = whole[kBase] < whole[kDiff] ? kBase : kDiff;
    const double usually_busy = std::min(cpu[quicker] / whole[quicker], 1.0);
    if ((cpu[kDiff] - cpu[kBase]) / (whole[kDiff] - whole[kBase]) < usually_busy / 3) {
      timings.waiting = {std::max(whole[kBase] - cpu[kBase], 0.0),
                         std::max(whole[kDiff] - cpu[kDiff], 0.0)};
      timings.time = {std::max(whole[kBase], cpu[kBase]), std::max(whole[kDiff], cpu[kDiff])};
      time = pace;
    }
  }
  timings.cell = &time->cell;
  timings.changed = time->HasChanged();
  timings.is_of_launch = busy != nullptr && busy->series.subject().metric() == formats::kCpuTime;
  return timings;
}

}  // namespace

absl::StatusOr<Timings> TakeTimings(const Difference& difference, Laboratory& laboratory,
                                    v1::Evidence& evidence) {
  const v1::Suite suite = difference.Suite();
  if (config::HasServer(suite)) return TimingsOfServer(difference, suite.name(), evidence);
  Timings timings;
  const ExperimentResult* timed = &difference.direct;
  if (results::IsInstructionCount(difference.series.series.subject())) {
    v1::RunRequest request = difference.request;
    request.set_measure(v1::MEASURE_TIME);
    request.clear_rounds();
    request.mutable_criteria()->clear_threshold();
    request.mutable_criteria()->set_metrics(0, std::string(formats::kTime));
    ASSIGN_OR_RETURN(timed, laboratory.Run(v1::Experiment::AIM_EXPLAIN, request, 0));
  }
  const auto values = [&](absl::string_view metric, auto& counts) {
    const SeriesResult* one = Measured(difference, *timed, metric);
    if (one == nullptr) return std::optional<BySide<double>>();
    *counts.Add() = CountOf(absl::StrCat(metric, " (", one->series.subject().unit(), ")"),
                            one->series.before(), one->series.after());
    return std::optional(BySide<double>{one->series.before(), one->series.after()});
  };
  const SeriesResult* time = Measured(difference, *timed, formats::kTime);
  timings.time = values(formats::kTime, *evidence.mutable_counts()).value_or(BySide<double>{});
  timings.cpu_time = values(formats::kCpuTime, *evidence.mutable_counts());
  timings.allocated_bytes = values(formats::kAllocated, *evidence.mutable_allocations());
  timings.peak_bytes = values(formats::kPeakMemory, *evidence.mutable_allocations());
  values(formats::kAllocations, *evidence.mutable_allocations());
  if (const SeriesResult* rate = Measured(difference, *timed, formats::kThroughput);
      time == nullptr && rate != nullptr && rate->series.subject().unit() == "ops/s") {
    time = rate;
    timings.time = {1e9 / rate->series.before(), 1e9 / rate->series.after()};
  }
  if (time == nullptr || !time->cell.has_ratio() || !std::isnormal(timings.time[kBase])) {
    timings.time = {};
    return timings;
  }
  timings.cell = &time->cell;
  // The rounds' own ratio, which is steadier than that of two medians.
  timings.time[kDiff] = timings.time[kBase] / time->cell.ratio();
  if (time->series.subject().metric() == formats::kTime)
    evidence.mutable_counts(0)->set_diff(timings.time[kDiff]);
  timings.changed = time->HasChanged();
  timings.is_of_launch = suite.format() == config::kCommandFormat;
  return timings;
}

}  // namespace perflab::analyzer
