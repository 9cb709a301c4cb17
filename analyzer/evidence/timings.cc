#include "analyzer/evidence/timings.h"

#include <algorithm>
#include <cmath>
#include "analyzer/evidence/growth.h"
#include "common/config/validate.h"
#include "common/formats/result.h"
#include "common/results/instructions.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

// Another metric of the same benchmark and platform, or null.
const Reading* Measured(const Difference& difference, const Outcome& outcome,
                        absl::string_view metric) {
  const v1::Movement& own = difference.series.series;
  const auto found = std::ranges::find_if(outcome.readings, [&](const Reading& one) {
    return one.series.subject().metric() == metric && one.cell.status() == v1::STATUS_OK &&
           one.series.subject().benchmark() == own.subject().benchmark() &&
           one.series.machine() == own.machine() &&
           one.series.configuration() == own.configuration();
  });
  return found == outcome.readings.end() ? nullptr : &*found;
}

}  // namespace

absl::StatusOr<Timings> TakeTimings(const Difference& difference, Laboratory& laboratory,
                                    v1::Evidence& evidence) {
  Timings timings;
  const Outcome* timed = &difference.direct;
  if (results::IsInstructionCount(difference.series.series.subject())) {
    v1::RunRequest request = difference.request;
    request.set_measure(v1::MEASURE_TIME);
    request.clear_rounds();
    request.mutable_criteria()->clear_threshold();
    request.mutable_criteria()->set_metrics(0, std::string(formats::kTime));
    ASSIGN_OR_RETURN(timed, laboratory.Run(v1::Experiment::AIM_EXPLAIN, request, 0));
  }
  const auto values = [&](absl::string_view metric, auto& counts) {
    const Reading* one = Measured(difference, *timed, metric);
    if (one == nullptr) return std::optional<BySide<double>>();
    *counts.Add() = CountOf(absl::StrCat(metric, " (", one->series.subject().unit(), ")"),
                            one->series.before(), one->series.after());
    return std::optional(BySide<double>{one->series.before(), one->series.after()});
  };
  const Reading* time = Measured(difference, *timed, formats::kTime);
  timings.time = values(formats::kTime, *evidence.mutable_counts()).value_or(BySide<double>{});
  timings.cpu_time = values(formats::kCpuTime, *evidence.mutable_counts());
  timings.allocated_bytes = values(formats::kAllocated, *evidence.mutable_allocations());
  timings.peak_bytes = values(formats::kPeakMemory, *evidence.mutable_allocations());
  values(formats::kAllocations, *evidence.mutable_allocations());
  if (const Reading* rate = Measured(difference, *timed, formats::kThroughput);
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
  timings.changed = time->Shows(v1::VERDICT_SLOWER) || time->Shows(v1::VERDICT_FASTER);
  timings.is_of_launch =
      std::ranges::any_of(difference.request.config().suites(), [&](auto& suite) {
        return suite.format() == config::kCommandFormat &&
               std::ranges::count(difference.series.suites, suite.name()) > 0;
      });
  return timings;
}

}  // namespace perflab::analyzer
