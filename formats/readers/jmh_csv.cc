// JMH's -rf csv and -rf scsv, whose numbers follow the locale.
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/readers/jmh.h"
#include "formats/readers/reader.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace jmh_csv {
namespace {

std::optional<CsvHeader> FindHeader(absl::string_view text) {
  return FindCsvHeaderInLog(text, {"benchmark", "mode", "threads", "samples", "score", "unit"});
}

bool Recognises(const Document& document) { return FindHeader(document.text()).has_value(); }

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  const std::optional<CsvHeader> header = FindHeader(source.text());
  if (!header) return source.Fail(0, "no header with the columns Benchmark, Mode and Score");
  const CsvTable table(source, *header);
  const CsvTable::Column name = table.Find("benchmark");
  const CsvTable::Column mode = table.Find("mode");
  const CsvTable::Column threads = table.Find("threads");
  const CsvTable::Column score = table.Find("score");
  const CsvTable::Column error = table.Find("score error");
  const CsvTable::Column unit = table.Find("unit");
  NumberStyle numbers(table.delimiter());
  for (size_t row = 0; row < table.row_count(); ++row) {
    for (const CsvTable::Column column : {score, error}) numbers.Observe(table.Cell(row, column));
  }
  std::vector<jmh::Score> scores;
  for (size_t row = 0; row < table.row_count() && source.ok(); ++row) {
    const auto cell = [&](CsvTable::Column column) { return TrimSpaces(table.Cell(row, column)); };
    std::string parameters;
    for (size_t column = 0; column < table.column_names().size(); ++column) {
      const absl::string_view heading = table.column_names()[column];
      if (!absl::StartsWithIgnoreCase(heading, "param:") || cell(column).empty()) continue;
      absl::StrAppend(&parameters, parameters.empty() ? "" : ", ",
                      TrimSpaces(heading.substr(heading.find(':') + 1)), "=", cell(column));
    }
    const Location location = table.LocationOf(row);
    jmh::Score& one = scores.emplace_back(jmh::ScoreOf(location, cell(name), parameters));
    one.trial.mode = cell(mode);
    one.trial.threads = cell(threads);
    one.unit = cell(unit);
    one.score = numbers.Parse(cell(score), source, location).value;
    if (!cell(error).empty()) one.error = numbers.Parse(cell(error), source, location).value;
  }
  jmh::AddScores(scores, source, out);
}

}  // namespace
}  // namespace jmh_csv

Reader JmhCsvReader() {
  return {.format = "jmh-csv",
          .recognises = jmh_csv::Recognises,
          .read = jmh_csv::Read,
          .main_format = "jmh"};
}

}  // namespace perflab::formats
