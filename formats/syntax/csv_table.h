// A table with a header, separated by commas, semicolons or tabs, as spreadsheets save it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

// Where a table starts. The lines above it, such as a title or "sep=;", are not read.
struct CsvHeader {
  Location location;
  char delimiter;
  size_t min_cells = 0;  // A line with fewer is text around the table, as in a log.
};

// Letter case, spaces, underscores, a plural "s" and a unit in brackets make no difference.
bool HeadingMatches(absl::string_view heading, absl::string_view name);

// The first line near the top of `text` that has all these columns.
std::optional<CsvHeader> FindCsvHeader(absl::string_view text,
                                       std::initializer_list<absl::string_view> columns);

// The same anywhere in a log, for a harness whose header starts with the first of these columns.
std::optional<CsvHeader> FindCsvHeaderInLog(absl::string_view text,
                                            std::initializer_list<absl::string_view> columns);

// Leaves out empty rows, "#" comments and repeats of the header. Fails the source on a stray quote
// or on a row with more cells than the header; a shorter row's last cells are empty.
class CsvTable {
 public:
  using Column = std::optional<size_t>;

  CsvTable(Source& source, CsvHeader header);

  // For a table of another syntax, whose header and rows are given to AddRow.
  CsvTable(Source& source, Location location) : source_(source), header_{location, '|'} {}
  void AddRow(const std::vector<std::string>& cells, Location location);

  char delimiter() const { return header_.delimiter; }
  const std::vector<std::string>& column_names() const { return names_; }
  size_t row_count() const { return rows_.size(); }
  Location LocationOf(size_t row) const { return rows_[row].location; }

  // Empty if there is no such column. Fails the source if there are two.
  Column Find(absl::string_view name) const;

  // The first such column in [from, to), for tables in which a name may repeat.
  Column FindFirst(absl::string_view name, size_t from = 0, size_t to = SIZE_MAX) const;

  // What the column's heading has in brackets, as in "Mean [ns]".
  absl::string_view UnitInHeader(Column column) const;

  // Empty for a column that is not there. Spaces inside quotes are kept.
  absl::string_view Cell(size_t row, Column column) const;

 private:
  struct Row {
    uint32_t location;
    uint32_t first_cell;
    uint32_t cell_count;
  };

  bool IsOtherText(absl::string_view rest, std::vector<std::string>& cells);

  Source& source_;
  CsvHeader header_;
  std::vector<std::string> names_;
  std::vector<Row> rows_;
  // All cells end to end, as a string for each would take several times the file's size.
  std::string cells_;
  std::vector<uint32_t> cell_starts_ = {0};
};

}  // namespace perflab::formats
