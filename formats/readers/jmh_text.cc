// JMH's console output, or only the table that ends it, as -rf text writes it.
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/jmh.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace jmh_text {
namespace {

using Lines = std::span<const absl::string_view>;

// JMH never groups digits, so a comma is a decimal mark. What is too small to print is "≈ 10⁻⁴".
double ScoreIn(absl::string_view written, Source& source, Location location) {
  if (absl::StartsWith(written, "≈") || absl::StartsWith(written, "?")) return 0;
  return PrintedNumber(absl::StrReplaceAll(written, {{",", "."}}), source, location);
}

constexpr absl::string_view kScore = R"((-?\d+(?:[.,]\d+)?|NaN|[≈?] \S+))";

std::vector<absl::string_view> WordsOf(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

// A row's name and parameters. `headings` and `cells` both end with the mode.
jmh::Score NamedScore(absl::string_view headings, absl::string_view cells, Location location) {
  const std::vector<absl::string_view> titles = WordsOf(headings);
  std::vector<absl::string_view> values = WordsOf(cells);
  if (titles.size() == 2)
    return jmh::ScoreOf(location,
                        TrimSpaces(cells.substr(0, values.back().begin() - cells.begin())), "");
  if (values.size() != titles.size() || cells.size() == headings.size()) {
    // A value may be empty or hold spaces, but it ends where its heading does.
    size_t start = std::min(cells.find("  "), cells.size());
    values = {cells.substr(0, start)};
    for (const absl::string_view title : std::span(titles).subspan(1)) {
      const auto from_right = static_cast<size_t>(headings.end() - title.end());
      const size_t end = std::max(start, cells.size() - std::min(from_right, cells.size()));
      values.push_back(TrimSpaces(cells.substr(start, end - start)));
      start = end;
    }
  }
  std::string parameters;
  for (size_t at = 1; at + 1 < titles.size(); ++at) {
    if (values[at] == "N/A") continue;
    absl::StrAppend(&parameters, parameters.empty() ? "" : ", ",
                    absl::StripSuffix(absl::StripPrefix(titles[at], "("), ")"), "=", values[at]);
  }
  return jmh::ScoreOf(location, values[0], parameters);
}

const RE2& TableHeader() {
  static const RE2 header(
      R"((Benchmark[ \t].*\bMode)[ \t]+(?:Cnt|Samples)[ \t]+Score[ \t].*Units)");
  return header;
}

// One for each table.
std::vector<std::vector<jmh::Score>> ScoresIn(Lines lines, Source& source) {
  static const RE2 row(
      absl::StrCat(R"((\S.*\s(thrpt|avgt|sample|ss))\s+(?:\d+\s+)?)", kScore,
                   R"((?:\s+(?:±|\?|\+/?-)\s*([\d.,]+|NaN))?(?:\s+([^\s\d]\S*))?)"));
  static const RE2 row_start(R"(\S+\.\S+\s.*\b(?:thrpt|avgt|sample|ss)\b.*)");
  std::vector<std::vector<jmh::Score>> tables;
  absl::string_view headings;
  for (const absl::string_view line : lines) {
    if (absl::string_view found; Match(line, TableHeader(), found)) {
      headings = found;
      tables.emplace_back();
      continue;
    }
    absl::string_view start;
    absl::string_view mode;
    absl::string_view score;
    absl::string_view error;
    absl::string_view unit;
    if (tables.empty()) continue;
    if (!Match(line, row, start, mode, score, error, unit)) {
      if (Match(line, row_start)) FailAsDamaged(line, source);
      continue;
    }
    const Location location = source.LocationOf(line);
    jmh::Score& one = tables.back().emplace_back(NamedScore(headings, start, location));
    if (one.label.empty() && !absl::StrContains(unit, '/')) FailAsDamaged(line, source);
    one.trial.mode = mode;
    one.unit = unit;
    one.score = ScoreIn(score, source, location);
    if (!error.empty()) one.error = ScoreIn(error, source, location);
    if (IsCoarse(one.score)) one.error = std::max(one.error.value_or(0), kLastDecimal);
  }
  return tables;
}

struct Iteration {
  Location location;
  size_t fork;
  absl::string_view label;
  double value;
  absl::string_view unit;
};

// What the console prints as a trial runs.
struct TrialLog {
  jmh::Trial trial;
  size_t run = 0;
  std::vector<Iteration> iterations;
  std::optional<absl::string_view> failure;
};

absl::string_view ModeOf(absl::string_view described) {
  if (absl::StartsWith(described, "Throughput")) return "thrpt";
  if (absl::StartsWith(described, "Average")) return "avgt";
  return absl::StartsWith(described, "Sampling") ? "sample" : "ss";
}

std::vector<TrialLog> TrialLogsIn(Lines lines, Source& source, Facts& facts) {
  static const RE2 setting(R"(# ([A-Za-z ]+): (.*))");
  static const RE2 value(
      absl::StrCat(R"((?:([^\s:][^:]*):\s+)?)", kScore, R"((?: [±?]\(99[.,]9%\) \S+)? (\S+))"));
  static const RE2 iteration(R"(Iteration +\d+: ?(.*))");
  static const RE2 failure(R"(<(failure|forked VM failed[^>]*|failed to invoke[^>]*)>)");
  std::vector<TrialLog> trials;
  TrialLog next;
  size_t fork = 0;
  enum class Awaited : uint8_t { kNothing, kPrimary, kSecondary, kCause };
  Awaited awaited = Awaited::kNothing;
  for (absl::string_view line : lines) {
    const Location location = source.LocationOf(line);
    absl::string_view key;
    absl::string_view text;
    absl::string_view unit;
    if (absl::StartsWith(line, "# Run complete")) ++next.run;
    if (Match(line, setting, key, text)) {
      const absl::string_view first_word = text.substr(0, text.find(' '));
      if (key == "JMH version") facts.harness = Versioned("JMH", first_word);
      if (key == "VM version") facts.runtime = std::string(text.substr(0, text.find(',')));
      if (key == "Threads") next.trial.threads = first_word;
      if (key == "Benchmark mode") next.trial.mode = ModeOf(text);
      if (key == "Benchmark")
        trials.push_back(
            {{location, std::string(text), next.trial.mode, next.trial.threads}, next.run});
      if (key == "Parameters" && !trials.empty())
        trials.back().trial.name += absl::StrReplaceAll(text, {{" = ", "="}});
      fork += key == "Fork" ? 1 : 0;
    }
    if (trials.empty()) continue;
    TrialLog& running = trials.back();
    if (Search(line, failure, text)) {
      running.failure = text;
      awaited = text == "failure" ? Awaited::kCause : Awaited::kNothing;
    } else if (awaited == Awaited::kCause) {
      running.failure = line;
      awaited = Awaited::kNothing;
    } else if (absl::StartsWith(line, "#") || absl::StartsWith(line, "Result ")) {
      awaited = Awaited::kNothing;
    } else {
      // What a benchmark prints comes between an iteration's number and its score.
      if (Match(line, iteration, line)) awaited = Awaited::kPrimary;
      if (awaited == Awaited::kNothing || !Match(line, value, key, text, unit) ||
          key.empty() != (awaited == Awaited::kPrimary) || text == "NaN")
        continue;
      running.iterations.push_back({location, fork, key, ScoreIn(text, source, location), unit});
      awaited = Awaited::kSecondary;
    }
  }
  return trials;
}

void AddRun(std::span<const TrialLog> run, Source& source, Collector& out) {
  jmh::Trials trials(source, out);
  for (const TrialLog& one : run) trials.Observe(one.trial);
  for (const TrialLog& one : run) {
    const size_t benchmark = trials.Add(one.trial);
    const bool is_coarse = std::ranges::all_of(one.iterations, [](const Iteration& iteration) {
      return !iteration.label.empty() || IsCoarse(iteration.value);
    });
    for (const auto& [location, fork, label, value, unit] : one.iterations) {
      const Collector::Slot slot = trials.Measure(one.trial, benchmark, label, unit);
      if (label.empty() && is_coarse) {
        out.SetSummary(location, slot, CoarseSummary(value));
      } else {
        out.AddSample(location, slot, value, fork);
      }
      if (label.empty() && value == 0)
        out.SetOutcome(slot, Outcome::kSkipped, "too small for its unit; use -tu");
    }
    if (one.failure || one.iterations.empty())
      out.SetOutcome(one.trial.location, benchmark, Outcome::kFailed,
                     one.failure.value_or("it never ended"));
  }
}

bool Recognises(const Document& document) {
  return (absl::StrContains(document.text(), "Units") && Search(document.text(), TableHeader())) ||
         absl::StrContains(document.text(), "# Benchmark mode: ");
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  const std::vector<absl::string_view> lines = LinesOf(source.text());
  const std::vector<TrialLog> trials = TrialLogsIn(lines, source, out.facts());
  const std::vector<std::vector<jmh::Score>> tables = ScoresIn(lines, source);
  if (!trials.empty() &&
      source.text().find("# Run complete", trials.back().trial.location) ==
          absl::string_view::npos &&
      (tables.empty() || tables.back().empty() ||
       tables.back().back().trial.location < trials.back().trial.location))
    out.NoteCutOff("\"Run complete\"");
  ptrdiff_t in_tables = 0;
  for (const std::vector<jmh::Score>& table : tables)
    in_tables += std::ranges::count(table, absl::string_view(), &jmh::Score::label);
  // Iterations tell more, unless the log has lost its start.
  if (std::ranges::count_if(trials, [](const TrialLog& one) { return !one.iterations.empty(); }) >=
      in_tables) {
    for (auto first = trials.begin(); first != trials.end();) {
      const auto end = std::ranges::upper_bound(trials, first->run, {}, &TrialLog::run);
      AddRun({first, end}, source, out);
      out.StartRun();
      first = end;
    }
    return;
  }
  for (const std::vector<jmh::Score>& table : tables) {
    jmh::AddScores(table, source, out);
    out.StartRun();
  }
  for (const TrialLog& one : trials) {
    if (one.failure)
      out.SetOutcome(one.trial.location, out.FindOrAddBenchmark(one.trial.location, one.trial.name),
                     Outcome::kFailed, *one.failure);
  }
}

}  // namespace
}  // namespace jmh_text

Reader JmhTextReader() {
  return {.format = "jmh-text",
          .recognises = jmh_text::Recognises,
          .read = jmh_text::Read,
          .main_format = "jmh",
          .is_console = true};
}

}  // namespace perflab::formats
