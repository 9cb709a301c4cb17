#include "analyzer/evidence/timings.h"

#include <algorithm>
#include <cmath>
#include "analyzer/evidence/profile_diff.h"
#include "common/status/status.h"
#include "config/split_suites.h"
#include "config/validate.h"
#include "formats/core/result.h"
#include "model/instruction_counts.h"

namespace perflab::analyzer {
namespace {

constexpr double kNsPerSecond = 1e9;

// Another metric on the same platform, of the same benchmark unless `other` is one. Or null.
const SeriesResult* FindMetric(const Difference& difference, const ExperimentResult& result,
                               absl::string_view metric, const std::string& other = "") {
  const v1::Movement& own = difference.measured.series;
  const auto found = std::ranges::find_if(result.series_results, [&](const SeriesResult& one) {
    return one.series.subject().metric() == metric && one.cell.status() == v1::STATUS_OK &&
           one.series.subject().benchmark() ==
               (other.empty() ? own.subject().benchmark() : other) &&
           one.series.machine() == own.machine() &&
           one.series.configuration() == own.configuration();
  });
  return found == result.series_results.end() ? nullptr : &*found;
}

v1::Evidence::Count CountOfSeries(const v1::Movement& series) {
  const v1::Subject& subject = series.subject();
  return CountOf(absl::StrCat(subject.metric(), " (", subject.unit(), ")"), series.before(),
                 series.after());
}

// By the rounds' own ratio, which is steadier than that of two medians.
BySide<double> TimesOf(const SeriesResult& series_result) {
  const bool is_rate = series_result.series.subject().metric() == formats::kThroughput;
  const double base =
      is_rate ? kNsPerSecond / series_result.series.before() : series_result.series.before();
  return {base, base / series_result.cell.ratio()};
}

// A server's time is its CPU time for a request, unless requests have come to wait.
Timings TimingsOfServer(const Difference& difference, const std::string& suite,
                        v1::Evidence& evidence) {
  // Adds all of these metrics to the evidence, and gives the first that was measured.
  const auto add_metrics = [&](std::initializer_list<absl::string_view> metrics) {
    const SeriesResult* first = nullptr;
    for (const absl::string_view metric : metrics) {
      const SeriesResult* one = FindMetric(difference, difference.direct, metric);
      // There, if the load has several benchmarks.
      if (one == nullptr) one = FindMetric(difference, difference.direct, metric, suite);
      if (one == nullptr || !one->cell.has_ratio() || !std::isnormal(one->series.before()))
        continue;
      *evidence.add_counts() = CountOfSeries(one->series);
      if (first == nullptr) first = one;
    }
    return first;
  };
  const SeriesResult* elapsed = add_metrics({formats::kThroughput, formats::kTime});
  const SeriesResult* busy = add_metrics({formats::kCpuTimePerRequest, formats::kCpuTime});
  add_metrics({formats::kPeakMemory, formats::kStartupTime});
  const SeriesResult* time = busy == nullptr ? elapsed : busy;
  Timings timings;
  if (time == nullptr) return timings;
  timings.time = TimesOf(*time);
  if (busy != nullptr && elapsed != nullptr && elapsed->HasChanged()) {
    const BySide<double> whole = TimesOf(*elapsed);
    const BySide<double> cpu = timings.time;
    // On a busy machine work too brings waiting, but then in its usual proportion.
    const size_t quicker = whole[kBase] < whole[kDiff] ? kBase : kDiff;
    const double usually_busy = std::min(cpu[quicker] / whole[quicker], 1.0);
    if ((cpu[kDiff] - cpu[kBase]) / (whole[kDiff] - whole[kBase]) < usually_busy / 3) {
      timings.waiting = {std::max(whole[kBase] - cpu[kBase], 0.0),
                         std::max(whole[kDiff] - cpu[kDiff], 0.0)};
      timings.time = {std::max(whole[kBase], cpu[kBase]), std::max(whole[kDiff], cpu[kDiff])};
      time = elapsed;
    }
  }
  timings.cell = &time->cell;
  timings.changed = time->HasChanged();
  timings.is_of_launch = busy != nullptr && busy->series.subject().metric() == formats::kCpuTime;
  return timings;
}

}  // namespace

absl::StatusOr<Timings> CollectTimings(const Difference& difference, ExperimentRunner& runner,
                                       v1::Evidence& evidence) {
  const v1::Suite suite = difference.Suite();
  if (config::HasServer(suite)) return TimingsOfServer(difference, suite.name(), evidence);
  Timings timings;
  const ExperimentResult* timed = &difference.direct;
  if (model::IsInstructionCount(difference.measured.series.subject())) {
    v1::RunRequest request = difference.request;
    request.set_measure(v1::MEASURE_TIME);
    request.clear_rounds();
    request.mutable_criteria()->clear_threshold();
    request.mutable_criteria()->set_metrics(0, std::string(formats::kTime));
    ASSIGN_OR_RETURN(timed, runner.Run(v1::Experiment::AIM_EXPLAIN, request, 0));
  }
  const auto add_metric = [&](absl::string_view metric, auto& counts) {
    const SeriesResult* one = FindMetric(difference, *timed, metric);
    if (one == nullptr) return std::optional<BySide<double>>();
    *counts.Add() = CountOfSeries(one->series);
    return std::optional(BySide<double>{one->series.before(), one->series.after()});
  };
  const SeriesResult* time = FindMetric(difference, *timed, formats::kTime);
  timings.time = add_metric(formats::kTime, *evidence.mutable_counts()).value_or(BySide<double>{});
  timings.cpu_time = add_metric(formats::kCpuTime, *evidence.mutable_counts());
  timings.allocated_bytes = add_metric(formats::kAllocated, *evidence.mutable_allocations());
  timings.peak_bytes = add_metric(formats::kPeakMemory, *evidence.mutable_allocations());
  add_metric(formats::kAllocations, *evidence.mutable_allocations());
  if (const SeriesResult* rate = FindMetric(difference, *timed, formats::kThroughput);
      time == nullptr && rate != nullptr && rate->series.subject().unit() == "ops/s") {
    time = rate;
    timings.time = {kNsPerSecond / rate->series.before(), kNsPerSecond / rate->series.after()};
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
