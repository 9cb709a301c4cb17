#include "formats/syntax/csv_table.h"

#include <algorithm>
#include <boost/spirit/home/x3/auxiliary/eoi.hpp>
#include <boost/spirit/home/x3/auxiliary/eol.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/raw.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/text/escape.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace {

constexpr int kMostLinesAboveHeader = 100;
constexpr size_t kHeaderSearchBytes = size_t{256} << 10U;

// Moves the first row of `rest` into `cells`. That is RFC 4180, but with any line end, and padding
// around a cell. False at a quote that is out of place or never closed.
bool TakeCsvRow(absl::string_view& rest, char delimiter, std::vector<std::string>& cells) {
  namespace x3 = boost::spirit::x3;
  cells.clear();
  const auto keep = [&](const auto& match) {
    cells.emplace_back(x3::_attr(match).begin(), x3::_attr(match).end());
  };
  const auto unescape = [&] {
    if (absl::StrContains(cells.back(), '"'))
      absl::StrReplaceAll({{R"("")", R"(")"}}, &cells.back());
  };
  const auto quote = x3::lit('"');
  const auto pad = x3::lit(' ') | x3::lit(delimiter == '\t' ? ' ' : '\t');
  const auto word =
      +(x3::char_ - (x3::lit(delimiter) | pad | quote | x3::lit('\n') | x3::lit('\r')));
  const auto quoted = quote >> x3::raw[*(~x3::char_('"') | (quote >> quote))][keep] >> quote;
  const auto bare = x3::raw[*(*pad >> word)][keep];
  const auto cell = *pad >> (quoted[unescape] | bare) >> *pad;
  const char* at = rest.data();
  const bool well_formed =
      x3::parse(at, rest.data() + rest.size(), (cell % x3::lit(delimiter)) >> (x3::eol | x3::eoi));
  rest.remove_prefix(static_cast<size_t>(at - rest.data()));
  return well_formed;
}

struct Heading {
  absl::string_view name;
  absl::string_view unit;
};

// Splits "Mean [ns]" or "Value (ms)".
Heading SplitHeading(absl::string_view cell) {
  cell = TrimSpaces(cell);
  const size_t open = cell.find_first_of("[(");
  if (open == absl::string_view::npos || (cell.back() != ']' && cell.back() != ')')) {
    return {cell, ""};
  }
  return {TrimSpaces(cell.substr(0, open)), cell.substr(open + 1, cell.size() - open - 2)};
}

}  // namespace

bool HeadingMatches(absl::string_view heading, absl::string_view name) {
  const auto letters = [](absl::string_view words) {
    std::string joined = absl::AsciiStrToLower(words);
    std::erase_if(joined, [](char c) { return c == ' ' || c == '_'; });
    return joined;
  };
  const std::string written = letters(SplitHeading(heading).name);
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
      std::vector<std::string> cells;
      const auto has_column = [&](absl::string_view name) {
        return std::ranges::any_of(
            cells, [&](const std::string& cell) { return HeadingMatches(cell, name); });
      };
      absl::string_view row = line;
      if (TakeCsvRow(row, delimiter, cells) && std::ranges::all_of(columns, has_column)) {
        return CsvHeader{static_cast<Location>(line.data() - text.data()), delimiter};
      }
    }
  }
  return std::nullopt;
}

std::optional<CsvHeader> FindCsvHeaderInLog(absl::string_view text,
                                            std::initializer_list<absl::string_view> columns) {
  const RE2 start(absl::StrCat(R"((?im)^( *"?)", columns.begin()[0], R"("? *[,;\t] *"?)",
                               columns.begin()[1], ")"));
  absl::string_view line;
  const bool starts_line = Search(text, start, line);
  const auto location = static_cast<Location>(starts_line ? line.data() - text.data() : 0);
  // A spreadsheet may have moved the columns.
  std::optional<CsvHeader> header = FindCsvHeader(text.substr(location), columns);
  if (header) header = {location + header->location, header->delimiter, columns.size()};
  return header;
}

bool CsvTable::IsOtherText(absl::string_view rest, std::vector<std::string>& cells) {
  if (header_.min_cells == 0) return false;
  absl::string_view after = rest;
  if (TakeCsvRow(after, delimiter(), cells) && cells.size() >= header_.min_cells) return false;
  const absl::string_view line = TakeLine(rest);
  if (absl::StrContains(line, delimiter()) &&
      (absl::StartsWith(line, "\"") || IsUnfinished(line, source_.text())))
    source_.Fail(source_.LocationOf(line), "the row is cut off or damaged; copy the file again");
  return true;
}

CsvTable::CsvTable(Source& source, CsvHeader header) : source_(source), header_(header) {
  std::vector<std::string> cells;
  for (absl::string_view rest = source.text().substr(header.location);
       !rest.empty() && source.ok();) {
    absl::string_view after_line = rest;
    const absl::string_view line = TakeLine(after_line);
    const bool comment = absl::StartsWith(line, "#") && !absl::StrContains(line, delimiter());
    if (comment || TrimSpaces(line).empty() || IsOtherText(rest, cells)) {
      rest = after_line;
    } else if (TakeCsvRow(rest, delimiter(), cells)) {
      AddRow(cells, source.LocationOf(line));
    } else {
      source.Fail(source.LocationOf(line),
                  "a quote is out of place or never closed; put the whole cell in quotes, and "
                  "double each quote inside it");
    }
  }
}

void CsvTable::AddRow(const std::vector<std::string>& cells, Location location) {
  size_t count = cells.size();
  while (count > 0 && TrimSpaces(cells[count - 1]).empty()) --count;
  if (names_.empty()) {
    for (size_t at = 0; at < count; ++at) names_.emplace_back(TrimSpaces(cells[at]));
    return;
  }
  if (count > names_.size()) {
    source_.Fail(location, "the row has ", count, " cells but the header has ", names_.size(),
                 ", so ", text::Quoted(cells[count - 1]),
                 " has no column; put quotes around a cell that holds ",
                 text::Quoted({&header_.delimiter, 1}));
    return;
  }
  const bool repeats_header =
      count == names_.size() && std::equal(names_.begin(), names_.end(), cells.begin());
  if (count == 0 || repeats_header) return;
  rows_.push_back({static_cast<uint32_t>(location), static_cast<uint32_t>(cell_starts_.size() - 1),
                   static_cast<uint32_t>(count)});
  for (size_t at = 0; at < count; ++at) {
    cells_ += cells[at];
    cell_starts_.push_back(static_cast<uint32_t>(cells_.size()));
  }
}

CsvTable::Column CsvTable::Find(absl::string_view name) const {
  Column found;
  for (size_t at = 0; at < names_.size(); ++at) {
    if (!HeadingMatches(names_[at], name)) continue;
    if (found) {
      source_.Fail(header_.location, "two columns are called ", text::Quoted(name), "; remove one");
    }
    found = at;
  }
  return found;
}

CsvTable::Column CsvTable::FindFirst(absl::string_view name, size_t from, size_t to) const {
  for (size_t at = from; at < std::min(to, names_.size()); ++at) {
    if (HeadingMatches(names_[at], name)) return at;
  }
  return std::nullopt;
}

absl::string_view CsvTable::UnitInHeader(Column column) const {
  return column ? SplitHeading(names_[*column]).unit : "";
}

absl::string_view CsvTable::Cell(size_t row, Column column) const {
  if (!column || *column >= rows_[row].cell_count) return "";
  const size_t cell = rows_[row].first_cell + *column;
  return {cells_.data() + cell_starts_[cell], cell_starts_[cell + 1] - cell_starts_[cell]};
}

}  // namespace perflab::formats
