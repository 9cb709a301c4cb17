#include "analyzer/matrix/platform_cells.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "analyzer/matrix/distribution.h"
#include "analyzer/matrix/side_differences.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/descriptive.h"
#include "model/measuring_method.h"

namespace perflab::analyzer {
namespace {

// Files and imports give a row one observation a side, which then needs no allocation.
using Observations = absl::InlinedVector<Observation, 1>;

// What one launch set holds for one row.
struct RowResults {
  bool has_any() const { return !observations[kBase].empty() || !observations[kDiff].empty(); }
  bool has_both() const { return !observations[kBase].empty() && !observations[kDiff].empty(); }

  BySide<Observations> observations;
  std::optional<std::string> failed;
  std::optional<std::string> skipped;
  bool diff_failed = false;
  bool cut_off = false;  // The diff side's output ended before this benchmark.
  bool identical = false;
  bool named = false;  // By a launch, as opposed to being missed along with its whole suite.
};

using ResultsByRow = std::unordered_map<size_t, RowResults>;

constexpr size_t kBothSides = 2;

std::string OnSide(size_t side, absl::string_view what, const std::string& reason) {
  constexpr std::array kSides = {" on the base side", " on the diff side", " on both sides"};
  return absl::StrCat(what, kSides[side], reason.empty() ? "" : ": ", reason);
}

void AddMeasurements(const v1::Launch& launch, size_t side, const RowIndex& index,
                     ResultsByRow& found) {
  std::vector<std::pair<size_t, const v1::Measurement*>> missing;
  for (const v1::Measurement& measurement : launch.measurements()) {
    const std::optional<size_t> row = index.RowOf(launch, measurement);
    if (!row) continue;
    found[*row].named = true;
    if (measurement.status() != v1::STATUS_OK) {
      missing.emplace_back(*row, &measurement);
    } else if (!launch.method().check()) {
      found[*row].observations[side].push_back({&launch, &measurement});
    }
  }
  // A harness reports a failed benchmark once, but its other metrics are missing for that reason.
  for (const auto& [row, measurement] : missing) {
    const bool failed = measurement->status() == v1::STATUS_FAILED;
    for (const size_t metric : index.RowsNamed(index.rows()[row].own_name, launch.suite())) {
      const Observations& observations = found[metric].observations[side];
      if (metric != row && !observations.empty() && observations.back().launch == &launch) continue;
      std::optional<std::string>& reason = failed ? found[metric].failed : found[metric].skipped;
      const std::string what = failed ? "failed" : "skipped";
      const bool both = side == kDiff && reason && !reason->starts_with(OnSide(kDiff, what, ""));
      found[metric].diff_failed = found[metric].diff_failed || (failed && side == kDiff);
      reason = OnSide(both ? kBothSides : side, what, measurement->message());
    }
  }
}

// A function that fails or skips is named without the parameters, or Go's "-8", of its results on
// the other side. Those were not added or removed.
void ExplainByFunction(const RowIndex& index, ResultsByRow& found) {
  for (auto& [row, row_results] : found) {
    if (!row_results.has_any() || row_results.has_both() || row_results.failed ||
        row_results.skipped)
      continue;
    const std::string& name = index.rows()[row].own_name;
    const Observations& observations =
        row_results.observations[row_results.observations[kBase].empty() ? kDiff : kBase];
    for (size_t end = name.find_first_of("/-("); end != std::string::npos;
         end = name.find_first_of("/-(", end + 1)) {
      for (const size_t function :
           index.RowsNamed(name.substr(0, end), observations[0].launch->suite())) {
        const auto of_function = found.find(function);
        if (of_function == found.end() || of_function->second.has_any()) continue;
        if (of_function->second.failed) row_results.failed = of_function->second.failed;
        row_results.diff_failed = row_results.diff_failed || of_function->second.diff_failed;
        if (of_function->second.skipped) row_results.skipped = of_function->second.skipped;
      }
    }
  }
}

// A benchmark with any metric on the diff side did run there.
void ExplainByCutOff(const RowIndex& index, ResultsByRow& found) {
  const auto is_on_diff = [&](size_t row) {
    const auto metric = found.find(row);
    return metric != found.end() && !metric->second.observations[kDiff].empty();
  };
  for (auto& [row, row_results] : found) {
    const Observations& base = row_results.observations[kBase];
    row_results.cut_off =
        !base.empty() &&
        std::ranges::none_of(index.RowsNamed(index.rows()[row].own_name, base[0].launch->suite()),
                             is_on_diff);
  }
}

ResultsByRow ResultsByRowOf(const LaunchSet& launch_set, const RowIndex& index) {
  ResultsByRow found(index.rows().size());
  for (const size_t side : {kBase, kDiff}) {
    for (const v1::Launch* launch : launch_set.launches[side]) {
      AddMeasurements(*launch, side, index, found);
      if (launch->identical()) {
        for (const size_t row : index.RowsMissedBy(*launch)) {
          found[row].identical = launch_set.job.has_value();
          found[row].named = launch_set.job.has_value();
        }
      }
      const bool superseded =
          launch_set.job && launch->attempt() != launch_set.job->attempt() &&
          std::ranges::count(launch_set.job->continued_attempts(), launch->attempt()) == 0;
      if (launch->failure().empty() || superseded) continue;
      for (const size_t row : index.RowsMissedBy(*launch)) {
        found[row].named = found[row].named || !launch->listed().empty();
        if (!found[row].failed) found[row].failed = launch->failure();
        // In a job, a launch that fails ends its batch for both sides.
        found[row].diff_failed = found[row].diff_failed || side == kDiff || launch_set.job;
      }
    }
  }
  if (launch_set.job) {
    ExplainByFunction(index, found);
  } else if (std::ranges::all_of(launch_set.launches[kDiff], &v1::Launch::cut_off)) {
    ExplainByCutOff(index, found);
  }
  return found;
}

void NoteModality(const SideValues& side, const v1::MatrixOptions& options, v1::Cell& cell) {
  if (!options.modality() && !options.distributions()) return;
  if (options.results_comparer()) return;  // JudgeAsResultsComparer sets its own.
  cell.set_m_value(std::max(cell.m_value(), statistics::MValue(side.samples).value_or(0)));
}

v1::Cell Unjudged(v1::Status status, const std::string& message, const RowResults& row_results,
                  const v1::MatrixOptions& options) {
  v1::Cell cell;
  cell.set_status(status);
  cell.set_message(message);
  cell.set_inconclusive(true);
  cell.set_diff_failed(status == v1::STATUS_FAILED &&
                       (row_results.diff_failed || !row_results.failed));
  for (const size_t side : {kBase, kDiff}) {
    // Values beside a failure of their own side are not to be trusted.
    if (row_results.observations[side].empty() || row_results.has_both()) continue;
    const SideValues values = ValuesOf(row_results.observations[side]);
    NoteModality(values, options, cell);
    if (side == kBase) {
      cell.set_base(values.median);
      if (options.distributions()) *cell.mutable_base_distribution() = DistributionOf(values, {});
    } else {
      cell.set_diff(values.median);
      if (options.distributions()) *cell.mutable_diff_distribution() = DistributionOf(values, {});
    }
  }
  return cell;
}

// Why a whole set of launches lacks values, through no fault of any one benchmark.
struct Shortfall {
  v1::Status status;
  std::string message;
};

std::optional<Shortfall> ShortfallOf(const LaunchSet& launch_set) {
  if (!launch_set.job) {
    if (launch_set.has_both_sides()) return std::nullopt;
    const size_t missing_side = launch_set.launches[kBase].empty() ? kBase : kDiff;
    return Shortfall{v1::STATUS_SKIPPED, OnSide(missing_side, "never ran", "")};
  }
  const v1::Job& job = *launch_set.job;
  if (job.state() == v1::STATE_QUEUED || job.state() == v1::STATE_RUNNING)
    return Shortfall{v1::STATUS_SKIPPED, "the job has not finished"};
  if (job.message().empty()) return std::nullopt;
  return Shortfall{job.state() == v1::STATE_FAILED ? v1::STATUS_FAILED : v1::STATUS_SKIPPED,
                   job.message()};
}

bool IsRecheck(const Observation& one) { return one.launch->recheck(); }

void ListLaunches(const SideValues& side, v1::Distribution& distribution) {
  constexpr size_t kMostListed = 200;
  const auto listed = std::span(side.tested).first(std::min(side.tested.size(), kMostListed));
  distribution.mutable_launches()->Assign(listed.begin(), listed.end());
}

// Does nothing if that would leave none.
template <typename Predicate>
void EraseUnlessAll(Observations& observations, const Predicate& is_unwanted) {
  if (std::ranges::all_of(observations, is_unwanted)) return;
  observations.erase(std::ranges::remove_if(observations, is_unwanted).begin(), observations.end());
}

// A job's sides share the method of its last round. Otherwise each side has that of its newest
// launch.
void KeepLastMethod(bool paired, BySide<Observations>& observations) {
  const auto id_of = [](const Observation& one) { return one.launch->id(); };
  BySide<Observation> last = {std::ranges::max(observations[kBase], {}, id_of),
                              std::ranges::max(observations[kDiff], {}, id_of)};
  // One side may be a round ahead, and then that round is not yet of use.
  if (paired) last.fill(std::ranges::min(last, {}, id_of));
  for (const size_t side : {kBase, kDiff}) {
    EraseUnlessAll(observations[side], [&](const Observation& one) {
      return !model::AreSameMethod(one.launch->method(), last[side].launch->method());
    });
  }
}

RoundSchedule ScheduleOf(const LaunchSet& launch_set, bool recheck) {
  if (!launch_set.job || !(launch_set.adaptive || recheck)) return RoundSchedule::kFixed;
  return launch_set.adaptive && launch_set.job->paced() ? RoundSchedule::kPaced
                                                        : RoundSchedule::kByBatch;
}

v1::Cell IdenticalCell() {
  v1::Cell cell;
  cell.set_verdict(v1::VERDICT_SAME);
  cell.set_ratio(1);
  cell.set_identical(true);
  cell.set_message("not measured, since nothing that a launch can read differs between the sides");
  return cell;
}

// A launch set, with what holds for all its cells.
struct LaunchSetContext {
  const LaunchSet& launch_set;
  LaunchSpreadEstimator spreads;
  SideMismatchFinder mismatches;
};

// From the first rounds alone, or from those that check them.
v1::Cell JudgeRounds(const v1::Subject& subject, LaunchSetContext& context,
                     const RowResults& row_results, bool recheck,
                     const v1::MatrixOptions& options) {
  const LaunchSet& launch_set = context.launch_set;
  BySide<Observations> observations = row_results.observations;
  if (launch_set.job) {
    for (Observations& side : observations)
      EraseUnlessAll(side, [&](const Observation& one) { return IsRecheck(one) != recheck; });
  }
  KeepLastMethod(launch_set.job.has_value(), observations);
  uint32_t disturbed = 0;
  double nanoseconds = 0;
  for (const Observations& side : observations) {
    for (const Observation& one : side) {
      disturbed += one.launch->conditions().disturbance().empty() ? 0 : 1;
      nanoseconds += static_cast<double>(one.launch->wall_ns());
    }
  }
  CellValues values = launch_set.job ? PairedValues(observations[kBase], observations[kDiff])
                                     : UnpairedValues(observations[kBase], observations[kDiff]);
  values.schedule = ScheduleOf(launch_set, recheck);
  if (values.has_few_launches() && !options.results_comparer())
    values.spread = context.spreads.Of(subject, values);
  v1::Cell cell = JudgeCell(subject, values, options);
  if (std::optional<std::string> mismatch =
          context.mismatches.Of(observations[kBase], observations[kDiff]);
      mismatch && !options.results_comparer()) {
    cell.set_verdict(v1::VERDICT_UNKNOWN);
    cell.set_inconclusive(true);
    cell.set_message(*std::move(mismatch));
  }
  if (const v1::Launch& launch = *observations[kDiff].front().launch; launch.has_method())
    *cell.mutable_method() = launch.method();
  cell.set_disturbed(disturbed);
  cell.set_launch_seconds(
      nanoseconds * 1e-9 /
      static_cast<double>(observations[kBase].size() + observations[kDiff].size()));
  NoteModality(values.base, options, cell);
  NoteModality(values.diff, options, cell);
  if (options.distributions()) {
    *cell.mutable_base_distribution() = DistributionOf(values.base, values.diff);
    *cell.mutable_diff_distribution() = DistributionOf(values.diff, values.base);
    if (values.basis == v1::BASIS_ROUNDS || values.basis == v1::BASIS_LAUNCHES) {
      ListLaunches(values.base, *cell.mutable_base_distribution());
      ListLaunches(values.diff, *cell.mutable_diff_distribution());
    }
  }
  return cell;
}

std::optional<v1::Cell> CellOf(const RowHead& row, LaunchSetContext& context,
                               const RowResults& row_results, const v1::MatrixOptions& options) {
  const LaunchSet& launch_set = context.launch_set;
  // Other shards' benchmarks are not this one's to fail. What it missed shows under its suite's
  // name.
  const bool is_suite = row.subject.id() == 0 && row.suites.contains(row.own_name);
  if (launch_set.job && launch_set.job->spread() == v1::SPREAD_SHARD && !row_results.named &&
      !is_suite)
    return std::nullopt;
  // In a job, a crash in any round is the result. Among files, others may make up for it.
  if (row_results.failed && (launch_set.job || !row_results.has_both())) {
    return Unjudged(v1::STATUS_FAILED, *row_results.failed, row_results, options);
  }
  if (row_results.has_both()) {
    v1::Cell cell = JudgeRounds(row.subject, context, row_results, /*recheck=*/false, options);
    if (DeservesRecheck(cell) && std::ranges::any_of(row_results.observations[kDiff], IsRecheck)) {
      cell = JudgeRounds(row.subject, context, row_results, /*recheck=*/true, options);
      cell.set_rechecked(true);
    }
    if (row_results.failed) cell.set_message("left out a failure: " + *row_results.failed);
    cell.set_diff_failed(row_results.diff_failed);
    return cell;
  }
  if (row_results.identical) return IdenticalCell();
  if (row_results.skipped)
    return Unjudged(v1::STATUS_SKIPPED, *row_results.skipped, row_results, options);
  if (const auto shortfall = ShortfallOf(launch_set)) {
    return Unjudged(shortfall->status, shortfall->message, row_results, options);
  }
  if (!row_results.has_any()) return std::nullopt;
  if (row_results.cut_off)
    return Unjudged(v1::STATUS_FAILED, OnSide(kDiff, "failed", "the output is cut off"),
                    row_results, options);
  return Unjudged(row_results.observations[kBase].empty() ? v1::STATUS_ADDED : v1::STATUS_REMOVED,
                  "", row_results, options);
}

// True if older results cannot improve on it.
bool IsFinal(const v1::Cell& cell) {
  return cell.status() == v1::STATUS_FAILED ||
         (cell.status() == v1::STATUS_OK && cell.base_count() >= kFewestRounds);
}

}  // namespace

std::vector<std::optional<v1::Cell>> PlatformCells(const Comparison& comparison,
                                                   const PlatformResults& platform,
                                                   const RowIndex& index,
                                                   const LaunchSpreadEstimator::History& history) {
  const v1::MatrixOptions& options = comparison.heading.options();
  std::vector<std::optional<v1::Cell>> cells(index.rows().size());
  const auto context_of = [&](const LaunchSet& launch_set) {
    return LaunchSetContext{launch_set, LaunchSpreadEstimator(comparison, launch_set, history),
                            SideMismatchFinder(launch_set)};
  };
  const auto offer = [&](const LaunchSet& launch_set, const auto& replaces) {
    LaunchSetContext context = context_of(launch_set);
    for (const auto& [row, row_results] : ResultsByRowOf(launch_set, index)) {
      if (cells[row] && IsFinal(*cells[row])) continue;
      std::optional<v1::Cell> cell = CellOf(index.rows()[row], context, row_results, options);
      if (cell && (!cells[row] || replaces(*cell))) cells[row] = std::move(cell);
    }
  };
  // The newest job with a final cell, else unpaired results, else the newest job's cell.
  for (const LaunchSet& launch_set : platform.paired) offer(launch_set, IsFinal);
  offer(platform.unpaired, [](const v1::Cell& cell) { return cell.status() == v1::STATUS_OK; });

  LaunchSetContext latest =
      context_of(platform.paired.empty() ? platform.unpaired : platform.paired.front());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (!cells[row]) cells[row] = CellOf(index.rows()[row], latest, {}, options);
  }
  return cells;
}

}  // namespace perflab::analyzer
