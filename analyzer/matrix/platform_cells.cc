#include "analyzer/matrix/platform_cells.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "analyzer/matrix/side_differences.h"
#include "analyzer/matrix/distribution.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/descriptive.h"
#include "model/measuring_method.h"

namespace perflab::analyzer {
namespace {

// Files and imports give a row one observation a side, which then needs no allocation.
using Observations = absl::InlinedVector<Observation, 1>;

// What one trial holds for one row.
struct Findings {
  bool has_values() const { return !values[kBase].empty() || !values[kDiff].empty(); }
  bool has_both() const { return !values[kBase].empty() && !values[kDiff].empty(); }

  BySide<Observations> values;
  std::optional<std::string> failed;
  std::optional<std::string> skipped;
  bool diff_failed = false;
  bool cut_off = false;  // The diff side's output ended before this benchmark.
  bool identical = false;
  bool named = false;  // By a launch, as opposed to being missed along with its whole suite.
};

using FindingsByRow = std::unordered_map<size_t, Findings>;

constexpr size_t kBothSides = 2;

std::string OnSide(size_t side, absl::string_view what, const std::string& reason) {
  constexpr std::array kSides = {" on the base side", " on the diff side", " on both sides"};
  return absl::StrCat(what, kSides[side], reason.empty() ? "" : ": ", reason);
}

void AddMeasurements(const v1::Launch& launch, size_t side, const RowIndex& index,
                     FindingsByRow& found) {
  std::vector<std::pair<size_t, const v1::Measurement*>> missing;
  for (const v1::Measurement& measurement : launch.measurements()) {
    const std::optional<size_t> row = index.RowOf(launch, measurement);
    if (row) found[*row].named = true;
    if (row && measurement.status() == v1::STATUS_OK) {
      if (!launch.method().check()) found[*row].values[side].push_back({&launch, &measurement});
    } else if (row) {
      missing.emplace_back(*row, &measurement);
    }
  }
  // A harness reports a failed benchmark once, but its other metrics are missing for that reason.
  for (const auto& [row, measurement] : missing) {
    const bool failed = measurement->status() == v1::STATUS_FAILED;
    for (const size_t metric : index.RowsNamed(index.rows()[row].own_name, launch.suite())) {
      const Observations& values = found[metric].values[side];
      if (metric != row && !values.empty() && values.back().launch == &launch) continue;
      std::optional<std::string>& said = failed ? found[metric].failed : found[metric].skipped;
      const std::string what = failed ? "failed" : "skipped";
      const bool both = side == kDiff && said && !said->starts_with(OnSide(kDiff, what, ""));
      found[metric].diff_failed = found[metric].diff_failed || (failed && side == kDiff);
      said = OnSide(both ? kBothSides : side, what, measurement->message());
    }
  }
}

// A function that fails or skips is named without the parameters, or Go's "-8", of its results on
// the other side. Those were not added or removed.
void ExplainByFunction(const RowIndex& index, FindingsByRow& found) {
  for (auto& [row, findings] : found) {
    if (!findings.has_values() || findings.has_both() || findings.failed || findings.skipped)
      continue;
    const std::string& name = index.rows()[row].own_name;
    const Observations& values = findings.values[findings.values[kBase].empty() ? kDiff : kBase];
    for (size_t end = name.find_first_of("/-("); end != std::string::npos;
         end = name.find_first_of("/-(", end + 1)) {
      for (const size_t function :
           index.RowsNamed(name.substr(0, end), values[0].launch->suite())) {
        const auto told = found.find(function);
        if (told == found.end() || told->second.has_values()) continue;
        if (told->second.failed) findings.failed = told->second.failed;
        findings.diff_failed = findings.diff_failed || told->second.diff_failed;
        if (told->second.skipped) findings.skipped = told->second.skipped;
      }
    }
  }
}

// A benchmark with any metric on the diff side did run there.
void ExplainByCutOff(const RowIndex& index, FindingsByRow& found) {
  const auto is_on_diff = [&](size_t row) {
    const auto metric = found.find(row);
    return metric != found.end() && !metric->second.values[kDiff].empty();
  };
  for (auto& [row, findings] : found) {
    const Observations& base = findings.values[kBase];
    findings.cut_off =
        !base.empty() &&
        std::ranges::none_of(index.RowsNamed(index.rows()[row].own_name, base[0].launch->suite()),
                             is_on_diff);
  }
}

FindingsByRow FindingsOf(const LaunchSet& trial, const RowIndex& index) {
  FindingsByRow found(index.rows().size());
  for (const size_t side : {kBase, kDiff}) {
    for (const v1::Launch* launch : trial.launches[side]) {
      AddMeasurements(*launch, side, index, found);
      for (const size_t row :
           launch->identical() ? index.RowsMissedBy(*launch) : std::vector<size_t>())
        found[row].identical = found[row].named = trial.job.has_value();
      const bool superseded =
          trial.job && launch->attempt() != trial.job->attempt() &&
          std::ranges::count(trial.job->continued_attempts(), launch->attempt()) == 0;
      if (launch->failure().empty() || superseded) continue;
      for (const size_t row : index.RowsMissedBy(*launch)) {
        found[row].named = found[row].named || !launch->listed().empty();
        if (!found[row].failed) found[row].failed = launch->failure();
        // In a job, a launch that fails ends its batch for both sides.
        found[row].diff_failed = found[row].diff_failed || side == kDiff || trial.job;
      }
    }
  }
  if (trial.job) {
    ExplainByFunction(index, found);
  } else if (std::ranges::all_of(trial.launches[kDiff], &v1::Launch::cut_off)) {
    ExplainByCutOff(index, found);
  }
  return found;
}

void NoteModality(const SideValues& side, const v1::MatrixOptions& options, v1::Cell& cell) {
  if (!options.modality() && !options.distributions()) return;
  if (options.results_comparer()) return;  // Its judge has noted its own.
  cell.set_m_value(std::max(cell.m_value(), statistics::MValue(side.samples).value_or(0)));
}

v1::Cell Unjudged(v1::Status status, const std::string& message, const Findings& findings,
                  const v1::MatrixOptions& options) {
  v1::Cell cell;
  cell.set_status(status);
  cell.set_message(message);
  cell.set_inconclusive(true);
  cell.set_diff_failed(status == v1::STATUS_FAILED && (findings.diff_failed || !findings.failed));
  for (const size_t side : {kBase, kDiff}) {
    // Values beside a failure of their own side are not to be trusted.
    if (findings.values[side].empty() || findings.has_both()) continue;
    const SideValues values = ValuesOf(findings.values[side]);
    side == kBase ? cell.set_base(values.median) : cell.set_diff(values.median);
    NoteModality(values, options, cell);
    if (!options.distributions()) continue;
    *(side == kBase ? cell.mutable_base_distribution() : cell.mutable_diff_distribution()) =
        DistributionOf(values, {});
  }
  return cell;
}

// Why a trial may lack values that nothing in it is to blame for.
std::optional<std::pair<v1::Status, std::string>> Shortfall(const LaunchSet& trial) {
  if (!trial.job) {
    if (trial.has_both_sides()) return std::nullopt;
    return {{v1::STATUS_SKIPPED,
             OnSide(trial.launches[kBase].empty() ? kBase : kDiff, "never ran", "")}};
  }
  const v1::Job& job = *trial.job;
  if (job.state() == v1::STATE_QUEUED || job.state() == v1::STATE_RUNNING) {
    return {{v1::STATUS_SKIPPED, "the job has not finished"}};
  }
  if (job.message().empty()) return std::nullopt;
  return {
      {job.state() == v1::STATE_FAILED ? v1::STATUS_FAILED : v1::STATUS_SKIPPED, job.message()}};
}

bool IsRecheck(const Observation& one) { return one.launch->recheck(); }

void ListLaunches(const SideValues& side, v1::Distribution& distribution) {
  constexpr size_t kMostListed = 200;
  const auto listed = std::span(side.tested).first(std::min(side.tested.size(), kMostListed));
  distribution.mutable_launches()->Assign(listed.begin(), listed.end());
}

// A job's sides share the method of its last round. Otherwise each side has that of its newest
// launch.
void KeepLastMethod(bool paired, BySide<Observations>& values) {
  const auto id_of = [](const Observation& one) { return one.launch->id(); };
  BySide<Observation> last = {std::ranges::max(values[kBase], {}, id_of),
                              std::ranges::max(values[kDiff], {}, id_of)};
  // One side may be a round ahead, and then that round is not yet of use.
  if (paired) last.fill(std::ranges::min(last, {}, id_of));
  for (const size_t side : {kBase, kDiff}) {
    const auto is_other = [&](const Observation& one) {
      return !results::AreSameMethod(one.launch->method(), last[side].launch->method());
    };
    if (!std::ranges::all_of(values[side], is_other))
      values[side].erase(std::ranges::remove_if(values[side], is_other).begin(),
                         values[side].end());
  }
}

Looks LooksOf(const LaunchSet& trial, bool recheck) {
  if (!trial.job || !(trial.adaptive || recheck)) return Looks::kOne;
  return trial.adaptive && trial.job->paced() ? Looks::kPaced : Looks::kByBatch;
}

v1::Cell IdenticalCell() {
  v1::Cell cell;
  cell.set_verdict(v1::VERDICT_SAME);
  cell.set_ratio(1);
  cell.set_identical(true);
  cell.set_message("not measured, since nothing that a launch can read differs between the sides");
  return cell;
}

// A trial, with what holds for all its cells.
struct JudgedTrial {
  const LaunchSet& trial;
  LaunchSpreads spreads;
  UnlikeSides unlike;
};

// From the first rounds alone, or from those that check them.
v1::Cell JudgeRounds(const v1::Subject& subject, JudgedTrial& judged, const Findings& findings,
                     bool recheck, const v1::MatrixOptions& options) {
  const LaunchSet& trial = judged.trial;
  BySide<Observations> values = findings.values;
  uint32_t disturbed = 0;
  double nanoseconds = 0;
  for (Observations& side : values) {
    const auto is_other = [&](const Observation& one) { return IsRecheck(one) != recheck; };
    if (trial.job && !std::ranges::all_of(side, is_other))
      side.erase(std::ranges::remove_if(side, is_other).begin(), side.end());
  }
  KeepLastMethod(trial.job.has_value(), values);
  for (const Observations& side : values) {
    for (const Observation& one : side) {
      disturbed += one.launch->conditions().disturbance().empty() ? 0 : 1;
      nanoseconds += static_cast<double>(one.launch->wall_ns());
    }
  }
  Evidence evidence = (trial.job ? PairedEvidence : UnpairedEvidence)(values[kBase], values[kDiff]);
  evidence.looks = LooksOf(trial, recheck);
  if (evidence.has_few_launches() && !options.results_comparer())
    evidence.spread = judged.spreads.Of(subject, evidence);
  v1::Cell cell = JudgeCell(subject, evidence, options);
  if (std::string unlike = judged.unlike.Of(values[kBase], values[kDiff]);
      !unlike.empty() && !options.results_comparer()) {
    cell.set_verdict(v1::VERDICT_UNKNOWN);
    cell.set_inconclusive(true);
    cell.set_message(std::move(unlike));
  }
  if (const v1::Launch& launch = *values[kDiff].front().launch; launch.has_method())
    *cell.mutable_method() = launch.method();
  cell.set_disturbed(disturbed);
  cell.set_launch_seconds(nanoseconds * 1e-9 /
                          static_cast<double>(values[kBase].size() + values[kDiff].size()));
  NoteModality(evidence.base, options, cell);
  NoteModality(evidence.diff, options, cell);
  if (options.distributions()) {
    *cell.mutable_base_distribution() = DistributionOf(evidence.base, evidence.diff);
    *cell.mutable_diff_distribution() = DistributionOf(evidence.diff, evidence.base);
    if (evidence.basis == v1::BASIS_ROUNDS || evidence.basis == v1::BASIS_LAUNCHES) {
      ListLaunches(evidence.base, *cell.mutable_base_distribution());
      ListLaunches(evidence.diff, *cell.mutable_diff_distribution());
    }
  }
  return cell;
}

std::optional<v1::Cell> CellOf(const RowHead& row, JudgedTrial& judged, const Findings& findings,
                               const v1::MatrixOptions& options) {
  const LaunchSet& trial = judged.trial;
  // Other shards' benchmarks are not this one's to fail. What it missed shows under its suite's
  // name.
  const bool is_suite = row.subject.id() == 0 && row.suites.contains(row.own_name);
  if (trial.job && trial.job->spread() == v1::SPREAD_SHARD && !findings.named && !is_suite)
    return std::nullopt;
  // In a job, a crash in any round is the result. Among files, others may make up for it.
  if (findings.failed && (trial.job || !findings.has_both())) {
    return Unjudged(v1::STATUS_FAILED, *findings.failed, findings, options);
  }
  if (findings.has_both()) {
    v1::Cell cell = JudgeRounds(row.subject, judged, findings, /*recheck=*/false, options);
    if (cell.verdict() == v1::VERDICT_SLOWER && !cell.exact() &&
        std::ranges::any_of(findings.values[kDiff], IsRecheck)) {
      cell = JudgeRounds(row.subject, judged, findings, /*recheck=*/true, options);
      cell.set_rechecked(true);
    }
    if (findings.failed) cell.set_message("left out a failure: " + *findings.failed);
    cell.set_diff_failed(findings.diff_failed);
    return cell;
  }
  if (findings.identical) return IdenticalCell();
  if (findings.skipped) return Unjudged(v1::STATUS_SKIPPED, *findings.skipped, findings, options);
  if (const auto shortfall = Shortfall(trial)) {
    return Unjudged(shortfall->first, shortfall->second, findings, options);
  }
  if (!findings.has_values()) return std::nullopt;
  if (findings.cut_off)
    return Unjudged(v1::STATUS_FAILED, OnSide(kDiff, "failed", "the output is cut off"), findings,
                    options);
  return Unjudged(findings.values[kBase].empty() ? v1::STATUS_ADDED : v1::STATUS_REMOVED, "",
                  findings, options);
}

bool Settles(const v1::Cell& cell) {
  return cell.status() == v1::STATUS_FAILED ||
         (cell.status() == v1::STATUS_OK && cell.base_count() >= kFewestRounds);
}

}  // namespace

std::vector<std::optional<v1::Cell>> PlatformCells(const Comparison& comparison,
                                                   const PlatformResults& platform,
                                                   const RowIndex& index,
                                                   const LaunchSpreads::History& history) {
  const v1::MatrixOptions& options = comparison.heading.options();
  std::vector<std::optional<v1::Cell>> cells(index.rows().size());
  const auto judging = [&](const LaunchSet& trial) {
    return JudgedTrial{trial, LaunchSpreads(comparison, trial, history), UnlikeSides(trial)};
  };
  const auto offer = [&](const LaunchSet& trial, const auto& replaces) {
    JudgedTrial judged = judging(trial);
    for (const auto& [row, findings] : FindingsOf(trial, index)) {
      if (cells[row] && Settles(*cells[row])) continue;
      std::optional<v1::Cell> cell = CellOf(index.rows()[row], judged, findings, options);
      if (cell && (!cells[row] || replaces(*cell))) cells[row] = std::move(cell);
    }
  };
  // The newest job that settles the matter, else unpaired results, else the newest job's word.
  for (const LaunchSet& trial : platform.paired) offer(trial, Settles);
  offer(platform.unpaired, [](const v1::Cell& cell) { return cell.status() == v1::STATUS_OK; });

  JudgedTrial latest =
      judging(platform.paired.empty() ? platform.unpaired : platform.paired.front());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (!cells[row]) cells[row] = CellOf(index.rows()[row], latest, {}, options);
  }
  return cells;
}

}  // namespace perflab::analyzer
