// BenchmarkDotNet's table in its Markdown reports and on its console, with the lines above it that
// describe the machine.
#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "formats/core/platform_names.h"
#include "formats/readers/benchmarkdotnet.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace benchmarkdotnet_markdown {
namespace {

// Many tables have a method and a mean, but few have one of these as well.
const RE2& Header() {
  static const RE2 header(
      R"((?m)^(?:.*\|)?[ \t]*Method[ \t]*\|(?:.*\|)?[ \t]*Mean(?: \[\S+\])?[ \t]*\|)"
      R"((?:.*\|)?[ \t]*(?:Error|StdDev|StdErr|Median|Allocated|Ratio|Rank)\b)");
  return header;
}

std::vector<std::string> CellsOf(absl::string_view line) {
  const std::string row = absl::StrReplaceAll(line, {{"||", "|"}});
  std::vector<std::string> cells;
  for (absl::string_view cell :
       absl::StrSplit(absl::StripSuffix(absl::StripPrefix(row, "|"), "|"), '|')) {
    cell = TrimSpaces(cell);
    while (cell.size() > 2 && cell.front() == '*' && cell.back() == '*')
      cell = cell.substr(1, cell.size() - 2);
    cells.push_back(absl::StrReplaceAll(
        cell, {{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&#39;", "'"}, {"&amp;", "&"}}));
  }
  return cells;
}

void ReadFacts(absl::string_view line, Facts& facts) {
  static const RE2 harness(R"(BenchmarkDotNet[= ]v?([^\s,]+), (?:OS=)?(.*))");
  static const RE2 processor(
      R"((?:Processor=)?(.*?)(?: \(Max: [^)]*\))?, (?:\d+ CPU, |ProcessorCount=)(\d+)\b.*)");
  static const RE2 host(R"(\[Host\]\s*: (.*?)(?:, (X64|X86|Arm64|Arm) .*)?)");
  absl::string_view first;
  absl::string_view second;
  if (Match(line, harness, first, second)) {
    facts.harness = Versioned("BenchmarkDotNet", first);
    facts.os = NormaliseOs(second);
    facts.os_version = std::string(SystemName(second));
  } else if (Match(line, processor, first, second)) {
    facts.processor = std::string(first);
    facts.cores = CoreCount(second);
  } else if (Match(line, host, first, second)) {
    facts.runtime = std::string(RuntimeName(first));
    facts.arch = NormaliseArch(second);
  }
}

bool Recognises(const Document& document) {
  return absl::StrContains(document.text(), "Mean") && Search(document.text(), Header());
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  static const RE2 running(R"(// Benchmark: (\w[^\s.]*)\..*)");
  static const RE2 rule(R"([-:| \t]+)");
  Source& source = document.source();
  struct ClassTable {
    CsvTable table;
    absl::string_view type;  // Only a log tells it.
  };
  std::deque<ClassTable> tables;
  absl::string_view type;
  size_t columns = 0;  // Of the table that is open.
  for (const absl::string_view line : LinesOf(source.text())) {
    if (absl::StrContains(line, "Mean") && Search(line, Header())) {
      tables.push_back({CsvTable(source, source.LocationOf(line)), std::exchange(type, "")});
      columns = CellsOf(line).size();
    } else if (columns == 0 || !absl::StrContains(line, '|')) {
      columns = 0;
      ReadFacts(line, out.facts());
      Match(line, running, type);
      continue;
    }
    if (Match(line, rule)) continue;
    const std::vector<std::string> cells = CellsOf(line);
    if (cells.size() < columns) FailAsDamaged(line, source);
    tables.back().table.AddRow(cells, source.LocationOf(line));
  }
  for (const auto& [table, own_type] : tables) {
    if (!own_type.empty()) out.StartRun();
    ReadBenchmarkDotNetTable(table, own_type, source, out);
  }
}

}  // namespace
}  // namespace benchmarkdotnet_markdown

Reader BenchmarkDotNetMarkdownReader() {
  return {.format = "benchmarkdotnet-markdown",
          .recognises = benchmarkdotnet_markdown::Recognises,
          .read = benchmarkdotnet_markdown::Read,
          .main_format = "benchmarkdotnet",
          .is_console = true};
}

}  // namespace perflab::formats
