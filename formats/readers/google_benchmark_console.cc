// Google Benchmark's default output. Its numbers are rounded to three or more digits.
#include <cmath>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/text/escape.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/google_benchmark.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace google_benchmark_console {
namespace {

using google_benchmark::TableRow;

const RE2& Header() {
  static const RE2 header(R"(Benchmark[ \t]+Time[ \t]+CPU[ \t]+Iterations(.*))");
  return header;
}

const RE2& Result() {
  static const RE2 result(
      R"((\S.*?)\s+(\d[\d.e+]*)\s+([num]?s)\s+(\d[\d.e+]*)\s+([num]?s)\s+(\d+)(\s.*)?)");
  return result;
}

// False if `written` is not a counter's value, such as "1.5Gi/s", but part of a label.
bool AddCounter(absl::string_view key, absl::string_view written, Source& source, TableRow& row) {
  static const RE2 counter(R"((-?\d[\d.]*(?:e[-+]?\d+)?)([kKMGTPEZYmunpfazy]?)(i?)B?(/s|s)?)");
  absl::string_view number;
  absl::string_view prefix;
  absl::string_view binary;
  absl::string_view kind;
  if (!Match(written, counter, number, prefix, binary, kind)) return false;
  // Before 1.8.3 it left out the "i".
  const double thousand = !binary.empty() || key == "bytes_per_second" ? 1024 : 1000;
  constexpr absl::string_view kPrefixes = "yzafpnum kMGTPEZY";
  char letter = prefix.empty() ? ' ' : prefix[0];
  if (letter == 'K') letter = 'k';
  const double power =
      static_cast<double>(kPrefixes.find(letter)) - static_cast<double>(kPrefixes.find(' '));
  auto metric = google_benchmark::DescribeCounter(key);
  if (metric.unit.name.empty() && kind == "/s")
    metric.unit = {"1/s", 1, Direction::kHigherIsBetter};
  if (metric.unit.name.empty() && kind == "s") metric.unit = NormaliseUnit("s");
  row.values.push_back(
      {std::move(metric), PrintedNumber(number, source, row.location) * std::pow(thousand, power)});
  return true;
}

// With --benchmark_counters_tabular the header names them, and else each names itself.
void AddCounters(absl::string_view headings, absl::string_view rest, Source& source,
                 TableRow& row) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(rest, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (!headings.empty() && !absl::StrContains(headings, "UserCounters")) {
    const std::vector<absl::string_view> keys =
        absl::StrSplit(headings, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    const size_t times = row.values.size();
    for (size_t at = 0; at < keys.size() && at < words.size(); ++at) {
      if (!AddCounter(keys[at], words[at], source, row)) break;
    }
    if (row.values.size() == times + keys.size() || absl::EndsWith(row.name, "_cv")) return;
    row.values.resize(times);
    source.Warn(
        row.location,
        "the counters do not match their headings, as when a name has a space, and are left out");
    return;
  }
  const char* key_start = nullptr;
  for (const absl::string_view word : words) {
    if (key_start == nullptr) key_start = word.data();
    if (const size_t equals = word.rfind('='); equals != absl::string_view::npos) {
      const char* start = std::exchange(key_start, nullptr);
      // With no heading, what follows the iterations is a label.
      if (!headings.empty() || absl::EndsWith(word, "/s"))
        AddCounter({start, static_cast<size_t>(word.data() + equals - start)},
                   word.substr(equals + 1), source, row);
    }
  }
}

bool Recognises(const Document& document) {
  static const RE2 without_header(
      R"((?m)^BM_\S+[ \t]+[\d.]+ [num]?s[ \t]+[\d.]+ [num]?s[ \t]+\d+)");
  const absl::string_view text = document.text();
  return (absl::StrContains(text, "Iterations") && Search(text, Header())) ||
         (absl::StrContains(text, "BM_") && Search(text, without_header));
}

// Gives a name that several programs in one log have its program in front.
class ProgramNames {
 public:
  explicit ProgramNames(std::span<const absl::string_view> lines) {
    absl::flat_hash_map<absl::string_view, absl::string_view> first_programs;
    for (const absl::string_view line : lines) {
      absl::string_view name;
      if (Observe(line) || !Match(line, Result(), name)) continue;
      if (first_programs.try_emplace(name, program_).first->second != program_)
        shared_.insert(name);
    }
    program_ = "";
  }

  // Every line must be seen, in order.
  bool Observe(absl::string_view line) {
    static const RE2 running(R"(Running (?:.*[/\\])?([^/\\\s]+?)(?:\.exe)?)");
    return absl::StartsWith(line, "Running ") && Match(line, running, program_);
  }

  absl::string_view Of(absl::string_view name) {
    if (!shared_.contains(name) || program_.empty()) return name;
    return qualified_.emplace_back(absl::StrCat(program_, "/", name));
  }

 private:
  absl::string_view program_;
  absl::flat_hash_set<absl::string_view> shared_;
  std::deque<std::string> qualified_;
};

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  static const RE2 failure_or_skip(R"((\S.*?)\s+(ERROR OCCURRED|SKIPPED): '(.*)')");
  static const RE2 result_start(
      R"(\S+\s\s+\d[\d.]*(?:\s+[num]?s?(?:\s+\d[\d.]*(?:\s+[num]?s?)?)?)?)");
  Source& source = document.source();
  out.facts().cores = google_benchmark::CoresIn(source.text());
  std::vector<TableRow> rows;
  absl::string_view headings = "UserCounters";
  const std::vector<absl::string_view> lines = LinesOf(source.text());
  ProgramNames names(lines);
  for (const absl::string_view line : lines) {
    names.Observe(line);
    const Location location = source.LocationOf(line);
    std::array<absl::string_view, 7> parts;
    auto& [name, real, real_unit, cpu, cpu_unit, iterations, rest] = parts;
    if (absl::StartsWith(line, "Run on (")) {
      google_benchmark::AddRows(std::exchange(rows, {}), out);
      out.StartRun();
    } else if (Match(line, Result(), name, real, real_unit, cpu, cpu_unit, iterations, rest)) {
      TableRow& row = rows.emplace_back(TableRow{location, names.Of(name), iterations});
      row.values = {
          {{std::string(kTime), NormaliseUnit(real_unit)}, PrintedNumber(real, source, location)},
          {{std::string(kCpuTime), NormaliseUnit(cpu_unit)}, PrintedNumber(cpu, source, location)}};
      AddCounters(headings, rest, source, row);
      if (real_unit == "ns" || absl::EndsWith(name, "_stddev")) continue;
      for (size_t time = 0; time < 2; ++time)
        row.values[time].is_coarse = IsCoarse(row.values[time].number);
      if (row.values[0].number > 0) continue;
      source.Warn(location, "the time of ", text::Quoted(name), " is rounded to ", real, " ",
                  real_unit, ", so it counts as skipped; use a smaller unit, or --benchmark_out");
      row = {location, row.name, iterations, {}, Outcome::kSkipped, "too small for its unit"};
    } else if (Match(line, failure_or_skip, name, real, rest)) {
      rows.push_back({location,
                      names.Of(name),
                      "",
                      {},
                      real == "SKIPPED" ? Outcome::kSkipped : Outcome::kFailed,
                      rest});
    } else if (!Match(line, Header(), headings) && IsUnfinished(line, source.text()) &&
               Match(line, result_start)) {
      FailAsDamaged(line, source);
    }
  }
  google_benchmark::AddRows(rows, out);
}

}  // namespace
}  // namespace google_benchmark_console

Reader GoogleBenchmarkConsoleReader() {
  return {.format = "google-benchmark-console",
          .recognises = google_benchmark_console::Recognises,
          .read = google_benchmark_console::Read,
          .main_format = "google-benchmark",
          .is_console = true};
}

}  // namespace perflab::formats
