// Google Benchmark's CSV, below the lines that describe the machine.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/google_benchmark.h"
#include "formats/readers/reader.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace google_benchmark_csv {
namespace {

constexpr auto kOwnColumns =
    std::to_array<absl::string_view>({"name", "iterations", "real_time", "cpu_time", "time_unit",
                                      "label", "error_occurred", "error_message"});

std::optional<CsvHeader> FindHeader(absl::string_view text) {
  return FindCsvHeaderInLog(text, {"name", "iterations", "real_time", "cpu_time", "time_unit"});
}

absl::string_view CounterOf(absl::string_view heading) {
  for (const absl::string_view own : {"bytes_per_second", "items_per_second"}) {
    if (HeadingMatches(heading, own)) return own;
  }
  return heading;
}

bool Recognises(const Document& document) { return FindHeader(document.text()).has_value(); }

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  const std::optional<CsvHeader> header = FindHeader(source.text());
  if (!header) return source.Fail(0, "no header with the columns name, real_time and time_unit");
  out.facts().cores = google_benchmark::CoresIn(source.text().substr(0, header->location));
  const CsvTable table(source, *header);
  std::array<CsvTable::Column, kOwnColumns.size()> own;
  std::ranges::transform(kOwnColumns, own.begin(),
                         [&](absl::string_view name) { return table.FindFirst(name); });
  const auto [name, iterations, real_time, cpu_time, time_unit, label, failed, message] = own;
  std::vector<size_t> measured = {*real_time, *cpu_time};
  for (size_t column = 0; column < table.column_names().size(); ++column) {
    if (std::ranges::count(own, CsvTable::Column(column)) == 0) measured.push_back(column);
  }
  NumberStyle numbers(table.delimiter());
  for (size_t row = 0; row < table.row_count(); ++row) {
    for (const size_t column : measured) numbers.Observe(table.Cell(row, column));
  }
  std::vector<google_benchmark::TableRow> rows;
  for (size_t row = 0; row < table.row_count() && source.ok(); ++row) {
    const auto cell = [&](CsvTable::Column column) { return TrimSpaces(table.Cell(row, column)); };
    const Location location = table.LocationOf(row);
    const bool has_failed = absl::EqualsIgnoreCase(cell(failed), "true");
    if (has_failed || (!cell(failed).empty() && cell(real_time).empty())) {
      rows.push_back({.location = location,
                      .name = cell(name),
                      .outcome = has_failed ? Outcome::kFailed : Outcome::kSkipped,
                      .message = cell(message)});
      continue;
    }
    // Neither a complexity nor a coefficient of variation is a time.
    if (absl::EndsWith(cell(name), cell(iterations).empty() ? "_BigO" : "_cv") ||
        (cell(iterations).empty() && absl::EndsWith(cell(name), "_RMS")))
      continue;
    const Unit unit = NormaliseUnit(cell(time_unit));
    if (unit.name != kNanoseconds || cell(real_time).empty())
      source.Fail(location, "the row needs a real_time, and a time_unit of ns, us, ms or s");
    google_benchmark::TableRow& read =
        rows.emplace_back(google_benchmark::TableRow{location, cell(name), cell(iterations)});
    for (const size_t column : measured) {
      if (cell(column).empty()) continue;
      MetricAndUnit metric{std::string(column == real_time ? kTime : kCpuTime), unit};
      if (column != real_time && column != cpu_time)
        metric = google_benchmark::DescribeCounter(CounterOf(table.column_names()[column]));
      read.values.push_back(
          {std::move(metric), numbers.Parse(cell(column), source, location).value});
    }
  }
  google_benchmark::AddRows(rows, out);
}

}  // namespace
}  // namespace google_benchmark_csv

Reader GoogleBenchmarkCsvReader() {
  return {.format = "google-benchmark-csv",
          .recognises = google_benchmark_csv::Recognises,
          .read = google_benchmark_csv::Read,
          .main_format = "google-benchmark"};
}

}  // namespace perflab::formats
