#include "common/formats/syntax/csv_table.h"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/formats/syntax/numbers.h"
#include "common/text/escape.h"

namespace perflab::formats {
namespace {

constexpr int kMostLinesAboveHeader = 100;
constexpr size_t kHeaderSearchBytes = size_t{256} << 10U;

// Takes a line at a time, so that its caller knows where each row starts.
class CsvParser {
 public:
  explicit CsvParser(char delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser_, size_t{64} << 10U);
    // By default a tab is padding, and would be trimmed instead of ending a cell.
    if (delimiter == '\t') {
      csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
    }
  }
  CsvParser(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  // Each is false at a quote that is out of place or never closed.
  bool Feed(absl::string_view line) {
    return csv_parse(&parser_, line.data(), line.size(), OnCell, OnRow, this) == line.size();
  }
  bool Finish() { return csv_fini(&parser_, OnCell, OnRow, this) == 0; }

  bool has_row() const { return has_row_; }
  const std::vector<std::string>& cells() const { return cells_; }
  void DropRow() {
    cells_.clear();
    has_row_ = false;
  }

 private:
  static void OnCell(void* bytes, size_t size, void* self) {
    static_cast<CsvParser*>(self)->cells_.emplace_back(
        absl::string_view(static_cast<const char*>(bytes), size));
  }
  static void OnRow(int /*terminator*/, void* self) {
    static_cast<CsvParser*>(self)->has_row_ = true;
  }

  csv_parser parser_ = {};
  std::vector<std::string> cells_;
  bool has_row_ = false;
};

// Splits "Mean [ns]" or "Value (ms)" into the name and the unit.
std::pair<absl::string_view, absl::string_view> SplitHeading(absl::string_view cell) {
  cell = TrimSpaces(cell);
  const size_t open = cell.find_first_of("[(");
  if (open == absl::string_view::npos || (cell.back() != ']' && cell.back() != ')')) {
    return {cell, ""};
  }
  return {TrimSpaces(cell.substr(0, open)), cell.substr(open + 1, cell.size() - open - 2)};
}

}  // namespace

bool NamesColumn(absl::string_view heading, absl::string_view name) {
  const auto letters = [](absl::string_view words) {
    std::string joined = absl::AsciiStrToLower(words);
    std::erase_if(joined, [](char c) { return c == ' ' || c == '_'; });
    return joined;
  };
  const std::string written = letters(SplitHeading(heading).first);
  const std::string wanted = letters(name);
  return written == wanted || (!wanted.empty() && written == wanted + "s");
}

std::optional<CsvHeader> FindCsvHeader(absl::string_view text,
                                       std::initializer_list<absl::string_view> columns) {
  absl::string_view rest = text.substr(0, kHeaderSearchBytes);
  for (int count = 0; count <= kMostLinesAboveHeader && !rest.empty(); ++count) {
    const absl::string_view line = TakeLine(rest);
    for (const char delimiter : {',', ';', '\t'}) {
      if (!absl::StrContains(line, delimiter)) continue;
      CsvParser parser(delimiter);
      const auto has_column = [&](absl::string_view name) {
        return std::ranges::any_of(
            parser.cells(), [&](const std::string& cell) { return NamesColumn(cell, name); });
      };
      if (parser.Feed(line) && parser.Finish() && std::ranges::all_of(columns, has_column)) {
        return CsvHeader{static_cast<Place>(line.data() - text.data()), delimiter};
      }
    }
  }
  return std::nullopt;
}

CsvTable::CsvTable(Source& source, CsvHeader header) : source_(source), header_(header) {
  CsvParser parser(header.delimiter);
  std::optional<Place> row_start;
  for (absl::string_view rest = source.text().substr(header.place); !rest.empty() && source.ok();) {
    const absl::string_view from_here = rest;
    const absl::string_view line = TakeLine(rest);
    if (!row_start) {
      const bool comment = absl::StartsWith(line, "#") && !absl::StrContains(line, delimiter());
      if (comment || TrimSpaces(line).empty()) continue;
      row_start = source.PlaceOf(line);
    }
    if (!parser.Feed(from_here.substr(0, from_here.size() - rest.size())) ||
        (rest.empty() && !parser.Finish())) {
      source.Fail(*row_start,
                  "a quote is out of place or never closed; put the whole cell in quotes, and "
                  "double each quote inside it");
    } else if (parser.has_row()) {
      AddRow(parser.cells(), *std::exchange(row_start, std::nullopt));
      parser.DropRow();
    }
  }
}

void CsvTable::AddRow(const std::vector<std::string>& cells, Place place) {
  size_t count = cells.size();
  while (count > 0 && TrimSpaces(cells[count - 1]).empty()) --count;
  if (names_.empty()) {
    for (size_t at = 0; at < count; ++at) names_.emplace_back(TrimSpaces(cells[at]));
    return;
  }
  if (count > names_.size()) {
    source_.Fail(place, "the row has ", count, " cells but the header has ", names_.size(), ", so ",
                 text::Quoted(cells[count - 1]),
                 " has no column; put quotes around a cell that holds ",
                 text::Quoted({&header_.delimiter, 1}));
    return;
  }
  const bool repeats_header =
      count == names_.size() && std::equal(names_.begin(), names_.end(), cells.begin());
  if (count == 0 || repeats_header) return;
  rows_.push_back({static_cast<uint32_t>(place), static_cast<uint32_t>(cell_starts_.size() - 1),
                   static_cast<uint32_t>(count)});
  for (size_t at = 0; at < count; ++at) {
    cells_ += cells[at];
    cell_starts_.push_back(static_cast<uint32_t>(cells_.size()));
  }
}

CsvTable::Column CsvTable::Find(absl::string_view name) const {
  Column found;
  for (size_t at = 0; at < names_.size(); ++at) {
    if (!NamesColumn(names_[at], name)) continue;
    if (found) {
      source_.Fail(header_.place, "two columns are called ", text::Quoted(name), "; remove one");
    }
    found = at;
  }
  return found;
}

CsvTable::Column CsvTable::FindFirst(absl::string_view name, size_t from, size_t to) const {
  for (size_t at = from; at < std::min(to, names_.size()); ++at) {
    if (NamesColumn(names_[at], name)) return at;
  }
  return std::nullopt;
}

absl::string_view CsvTable::UnitInHeader(Column column) const {
  return column ? SplitHeading(names_[*column]).second : "";
}

absl::string_view CsvTable::Cell(size_t row, Column column) const {
  if (!column || *column >= rows_[row].cell_count) return "";
  const size_t cell = rows_[row].first_cell + *column;
  return {cells_.data() + cell_starts_[cell], cell_starts_[cell + 1] - cell_starts_[cell]};
}

}  // namespace perflab::formats
