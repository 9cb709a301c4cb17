// tinybench writes no file, so this reads what people print: its tasks or results as JSON, and its
// table as JSON or through console.table.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/readers/tinybench.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace tinybench {
namespace {

// A row of bench.table(), by heading.
using TableRow = std::vector<std::pair<absl::string_view, absl::string_view>>;

void ReadTableRow(const TableRow& row, Location location, Source& source, Collector& out) {
  static const RE2 value(R"(([\d.,]+(?:e[-+]?\d+)?)(?:\s*±\s*([\d.]+)%?)?)");
  const auto cell = [&](std::initializer_list<absl::string_view> headings) {
    const auto found = std::ranges::find_first_of(row, headings, absl::EqualsIgnoreCase,
                                                  &TableRow::value_type::first);
    return found == row.end() ? "" : found->second;
  };
  const absl::string_view name = cell({"Task name"});
  // Version 2 leaves a task that has not run without a name.
  if (name.empty()) return;
  const size_t benchmark = out.NewBenchmark(location, name);
  absl::string_view mean;
  absl::string_view margin;
  absl::string_view median;
  if (!Match(cell({"Latency avg (ns)", "Latency average (ns)", "Average Time (ns)"}), value, mean,
             margin)) {
    const bool skipped = cell({"Remarks"}) == "not-started";
    return out.SetOutcome(location, benchmark, skipped ? Outcome::kSkipped : Outcome::kFailed,
                          cell({"Error"}));
  }
  Summary summary{.mean = PrintedNumber(mean, source, location)};
  if (Match(cell({"Latency med (ns)", "Latency median (ns)"}), value, median))
    summary.median = PrintedNumber(median, source, location);
  if (!summary.median && (!margin.empty() || Search(cell({"Margin"}), value, margin)))
    summary.error = *summary.mean * PrintedNumber(margin, source, location) / 100;
  summary.centre = summary.median.value_or(*summary.mean);
  out.AddSummary(location, benchmark, kTime, NormaliseUnit(kNanoseconds), summary);
}

Json ResultOf(Json task) { return task.Has("result") ? task["result"] : task; }

bool IsTableRow(Json task) { return task.Has("Task name") || task.Has("Task Name"); }

bool Recognises(const Document& document) {
  if (!document.json().is_array()) return false;
  for (const Json task : document.json().Items()) {
    const Json result = ResultOf(task);
    if (IsTableRow(task) ||
        (result.Has("period") && (result.Has("hz") || result["latency"].Has("mean"))))
      return true;
  }
  return false;
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  size_t position = 0;
  for (const Json task : document.json().Items()) {
    ++position;
    if (!task.has_value()) continue;
    if (IsTableRow(task)) {
      TableRow row;
      for (const Json cell : task.Members()) row.emplace_back(cell.key(), cell.Text());
      ReadTableRow(row, task.location(), source, out);
      continue;
    }
    std::string name(task["name"].Text());
    if (name.empty()) {
      name = absl::StrCat("task ", position);
      source.Warn(task.location(), "this result has no name, so it is read as \"", name,
                  "\"; write bench.tasks.map(({ name, result }) => ({ name, result }))");
    }
    const Json result = ResultOf(task);
    if (result.Has("runtime"))
      out.facts().runtime = Versioned(result["runtime"].Text(), result["runtimeVersion"].Text());
    ReadTinybenchResult(result, out.NewBenchmark(task.location(), name), out);
  }
}

constexpr absl::string_view kBar = "│";

// console.table puts text in quotes, within which a bar is no border.
std::vector<absl::string_view> CellsOf(absl::string_view line) {
  static const RE2 cell(R"re(\s*(?:'(.*?)'|"(.*?)"|`(.*?)`|([^│]*?))\s*(│))re");
  std::vector<absl::string_view> cells;
  std::array<absl::string_view, 4> texts;
  absl::string_view bar;
  for (line.remove_prefix(kBar.size());
       MatchAt(RE2::ANCHOR_START, line, cell, texts[0], texts[1], texts[2], texts[3], bar);
       line.remove_prefix(static_cast<size_t>(bar.end() - line.begin())))
    cells.push_back(std::ranges::max(texts, {}, &absl::string_view::size));
  return cells;
}

bool RecognisesConsole(const Document& document) {
  static const RE2 header(R"(│\s*Task [nN]ame\s*│)");
  return absl::StrContains(document.text(), "Task ") && Search(document.text(), header);
}

void ReadConsole(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  std::vector<absl::string_view> headings;
  for (const absl::string_view line : LinesOf(source.text())) {
    if (absl::StartsWith(line, "┌")) headings.clear();
    if (!absl::StartsWith(line, kBar)) continue;
    const std::vector<absl::string_view> cells = CellsOf(line);
    if (headings.empty()) {
      headings = cells;
      continue;
    }
    if (cells.size() != headings.size()) return FailAsDamaged(line, source);
    TableRow row;
    for (size_t at = 0; at < cells.size(); ++at) row.emplace_back(headings[at], cells[at]);
    ReadTableRow(row, source.LocationOf(line), source, out);
  }
}

}  // namespace
}  // namespace tinybench

void ReadTinybenchResult(Json result, size_t benchmark, Collector& out) {
  const Json time = result.Has("latency") ? result["latency"] : result;
  const std::optional<double> mean = time["mean"].OptionalNumber();
  if (!mean || result["error"].has_value()) {
    // Vitest gives a benchmark that threw a rank, and nothing more.
    const bool failed = result["error"].has_value() || result.Has("rank");
    return out.SetOutcome(result.location(), benchmark,
                          failed ? Outcome::kFailed : Outcome::kSkipped,
                          result["error"]["message"].Text());
  }
  const Collector::Slot slot = out.Measure(time.location(), benchmark, kTime, NormaliseUnit("ms"));
  if (time["samples"].is_array()) out.AddSamples(time["samples"], slot);
  std::optional<Summary> summary = StatedSummary(time);
  if (time["p50"].has_value()) summary->median = summary->centre = time["p50"].Number();
  summary->error = time["moe"].OptionalNumber();
  out.SetSummary(time.location(), slot, summary);
}

Reader TinybenchReader() {
  return {.format = "tinybench",
          .recognises = tinybench::Recognises,
          .read = tinybench::Read,
          .is_json = true,
          .json_keys = {"totalTime", "latency"}};
}

Reader TinybenchConsoleReader() {
  return {.format = "tinybench-console",
          .recognises = tinybench::RecognisesConsole,
          .read = tinybench::ReadConsole,
          .main_format = "tinybench",
          .is_console = true};
}

}  // namespace perflab::formats
