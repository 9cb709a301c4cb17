#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/support/testing.h"

namespace perflab::test {

using TableRow = std::map<std::string, std::string>;

// The rows of a CSV file that quotes nothing, by column name.
inline std::vector<TableRow> SimpleTable(const std::filesystem::path& path) {
  const std::vector<std::string> lines =
      absl::StrSplit(Contents(path), absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  const std::vector<std::string> names = absl::StrSplit(lines.at(0), ',');
  std::vector<TableRow> rows(lines.size() - 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> cells = absl::StrSplit(lines[row + 1], ',');
    for (size_t at = 0; at < names.size(); ++at) rows[row][names[at]] = cells.at(at);
  }
  return rows;
}

}  // namespace perflab::test
