#include "formats/history/github_action_history.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "formats/core/read_limits.h"
#include "formats/core/text_limits.h"
#include "formats/core/units.h"
#include "formats/history/revision_order.h"
#include "formats/readers/go_lines.h"
#include "formats/syntax/dates.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace {

constexpr absl::string_view kAssignment = "window.BENCHMARK_DATA";

// One run of the action.
struct ActionRun {
  absl::string_view suite;
  Json entry;
  double date;  // In milliseconds.
};

struct ActionValue {
  absl::string_view benchmark;
  std::string metric;
  Unit unit;
};

ActionValue Describe(absl::string_view name, absl::string_view written, absl::string_view tool) {
  if (tool == "go") {
    absl::ConsumeSuffix(&name, absl::StrCat(" - ", written));
    auto [metric, unit] = go::MetricOf(written);
    return {name, std::move(metric), std::move(unit)};
  }
  Unit unit = CounterUnit(written);
  const absl::string_view metric = MetricForUnit(unit);
  if (tool == "customBiggerIsBetter") unit.direction = Direction::kHigherIsBetter;
  if (tool == "customSmallerIsBetter") unit.direction = Direction::kLowerIsBetter;
  return {name, std::string(metric), std::move(unit)};
}

// Oldest first. Within a suite that is the file's order, whatever the runners' clocks said.
std::vector<ActionRun> RunsOf(Json root) {
  std::vector<ActionRun> runs;
  for (const Json suite : root["entries"].Members()) {
    double date = 0;
    for (const Json entry : suite.Items()) {
      const double stated = entry["date"].Number();
      if (!(stated >= 0 && stated < 1e14)) entry["date"].Reject("milliseconds since 1970");
      date = std::max(date, stated);
      runs.push_back({suite.key(), entry, date});
    }
  }
  std::ranges::stable_sort(runs, {}, &ActionRun::date);
  return runs;
}

class ActionHistoryReader {
 public:
  explicit ActionHistoryReader(Source& source) : source_(source) {}

  History ReadAll(Json root) && {
    history_.order = History::Order::kDates;
    history_.platforms.emplace_back();
    for (const ActionRun& run : RunsOf(root)) {
      if (source_.ok()) Read(run);
    }
    for (const auto& [key, index] : series_) {
      History::Series& series = history_.series[index];
      std::ranges::stable_sort(series.values, {}, &History::Value::revision);
      const auto& [suite, benchmark, metric] = key;
      if (suites_[benchmark].size() > 1)
        series.benchmark = absl::StrCat(suite, ": ", series.benchmark);
    }
    if (const std::vector<size_t> out_of_order = PositionsOutOfOrder(commit_times_);
        !out_of_order.empty()) {
      source_.Warn(
          locations_[out_of_order[0]], "the date of commit ",
          text::Quoted(history_.revisions[out_of_order[0]].name),
          out_of_order.size() > 1 ? absl::StrCat(" and of ", out_of_order.size() - 1, " more") : "",
          " disagrees with the order of the runs, which is the one used");
    }
    return std::move(history_);
  }

 private:
  void Read(const ActionRun& run) {
    const Json commit = run.entry["commit"];
    const auto [revision, is_new] =
        revisions_.try_emplace(commit["id"].String(), revisions_.size());
    if (is_new) {
      history_.revisions.push_back(
          {std::string(revision->first), absl::UnixEpoch() + absl::Milliseconds(run.date)});
      const std::optional<absl::Time> made = ParseIsoDate(commit["timestamp"].Text());
      commit_times_.push_back(absl::ToUnixSeconds(made.value_or(*history_.revisions.back().date)));
      locations_.push_back(commit.location());
    }
    const absl::string_view tool = run.entry["tool"].Text();
    absl::flat_hash_set<absl::string_view> names;
    for (const Json bench : run.entry["benches"].Items()) names.insert(bench["name"].Text());
    for (const Json bench : run.entry["benches"].Items()) {
      const bool comes_again =
          tool == "go" && names.contains(absl::StrCat(bench["name"].Text(), " - ns/op"));
      if (comes_again) continue;
      // For a Go benchmark with several metrics, the first entry's unit has the rest of the line.
      const std::vector<absl::string_view> units = absl::StrSplit(bench["unit"].Text(), '\t');
      const auto add = [&](absl::string_view unit, double value) {
        Add(run.suite, bench.location(), Describe(bench["name"].String(), TrimSpaces(unit), tool),
            revision->second, value);
      };
      add(units[0], bench["value"].OptionalNumber().value_or(NAN));
      for (const absl::string_view further : std::span(units).subspan(1)) {
        const std::pair<absl::string_view, absl::string_view> words =
            absl::StrSplit(further, ' ', absl::SkipEmpty());
        if (double value = 0; absl::SimpleAtod(words.first, &value)) add(words.second, value);
      }
    }
  }

  void Add(absl::string_view suite, Location location, const ActionValue& what, uint32_t revision,
           double written) {
    const double value = written * what.unit.scale;
    if (!std::isfinite(value))
      return source_.Warn(location, "the value is not a finite number, and is taken for a gap");
    // Some harnesses choose their unit anew in each run.
    const Unit common = CommonUnit(what.unit.name);
    const auto [entry, is_new] = series_.try_emplace(
        std::tuple(suite, what.benchmark, absl::StrCat(what.metric, "\n", common.name)),
        series_.size());
    if (is_new) {
      CheckNameLength(source_, location, "benchmark", what.benchmark);
      CheckNameLength(source_, location, "metric", what.metric);
      CheckNameLength(source_, location, "unit", what.unit.name);
      history_.series.push_back(
          {std::string(what.benchmark), what.metric, what.unit.name, what.unit.direction});
      suites_[what.benchmark].insert(suite);
    }
    History::Series& series = history_.series[entry->second];
    const double scale =
        series.unit == what.unit.name ? 1 : common.scale / CommonUnit(series.unit).scale;
    series.values.push_back({revision, value * scale});
    if (series_.size() > kMaxMeasurements || revisions_.size() > kMaxRevisionsInHistory) {
      source_.Fail(location, "a history has at most ", kMaxMeasurements, " series and ",
                   kMaxRevisionsInHistory, " revisions");
    }
  }

  Source& source_;
  History history_;
  absl::flat_hash_map<absl::string_view, uint32_t> revisions_;
  std::vector<int64_t> commit_times_;  // By revision, as are the locations.
  std::vector<Location> locations_;
  // By suite, benchmark and metric.
  absl::flat_hash_map<std::tuple<absl::string_view, absl::string_view, std::string>, size_t>
      series_;
  absl::flat_hash_map<absl::string_view, absl::flat_hash_set<absl::string_view>> suites_;
};

}  // namespace

bool IsActionHistory(const Document& document) {
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(document.text()), kAssignment) ||
         (document.json()["entries"].is_object() && document.json().Has("lastUpdate"));
}

History ReadActionHistory(Document& document) {
  const absl::string_view text = absl::StripAsciiWhitespace(document.text());
  document.Select(absl::StripSuffix(text.substr(std::min(text.find('{'), text.size())), ";"));
  document.source().Fail(document.json_status());
  return ActionHistoryReader(document.source()).ReadAll(document.json());
}

}  // namespace perflab::formats
