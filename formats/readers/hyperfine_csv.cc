// hyperfine's --export-csv, in seconds. It tells neither the count of runs nor their exit status.
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/readers/reader.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace hyperfine_csv {
namespace {

std::optional<CsvHeader> FindHeader(absl::string_view text) {
  return FindCsvHeaderInLog(text, {"command", "mean", "stddev", "user", "system", "min", "max"});
}

std::string ParametersOf(const CsvTable& table, size_t row) {
  constexpr absl::string_view kPrefix = "parameter_";
  std::string list;
  for (size_t column = 0; column < table.column_names().size(); ++column) {
    const std::string& heading = table.column_names()[column];
    if (absl::StartsWithIgnoreCase(heading, kPrefix))
      absl::StrAppend(&list, list.empty() ? "(" : ", ", heading.substr(kPrefix.size()), "=",
                      table.Cell(row, column));
  }
  return list.empty() ? list : list + ")";
}

bool Recognises(const Document& document) { return FindHeader(document.text()).has_value(); }

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  const std::optional<CsvHeader> header = FindHeader(source.text());
  if (!header) return source.Fail(0, "no header with the columns command, mean and stddev");
  const CsvTable table(source, *header);
  const CsvTable::Column command = table.Find("command");
  const CsvTable::Column mean = table.Find("mean");
  const CsvTable::Column median = table.Find("median");
  const CsvTable::Column stddev = table.Find("stddev");
  const CsvTable::Column min = table.Find("min");
  const CsvTable::Column max = table.Find("max");
  NumberStyle numbers(table.delimiter());
  absl::flat_hash_map<absl::string_view, int> uses;
  for (size_t row = 0; row < table.row_count(); ++row) {
    ++uses[table.Cell(row, command)];
    for (const CsvTable::Column column : {mean, median, stddev, min, max})
      numbers.Observe(table.Cell(row, column));
  }
  for (size_t row = 0; row < table.row_count() && source.ok(); ++row) {
    const Location location = table.LocationOf(row);
    const auto value = [&](CsvTable::Column column) {
      return column ? std::optional(numbers.Parse(table.Cell(row, column), source, location).value)
                    : std::nullopt;
    };
    const absl::string_view name = table.Cell(row, command);
    const size_t benchmark = out.NewBenchmark(
        location, absl::StrCat(name, uses[name] > 1 ? ParametersOf(table, row) : ""));
    out.AddSummary(location, benchmark, kTime, NormaliseUnit("s"),
                   Summary{.centre = *value(median ? median : mean),
                           .mean = value(mean),
                           .median = value(median),
                           .stddev = value(stddev),
                           .min = value(min),
                           .max = value(max)});
  }
}

}  // namespace
}  // namespace hyperfine_csv

Reader HyperfineCsvReader() {
  return {.format = "hyperfine-csv",
          .recognises = hyperfine_csv::Recognises,
          .read = hyperfine_csv::Read,
          .main_format = "hyperfine"};
}

}  // namespace perflab::formats
