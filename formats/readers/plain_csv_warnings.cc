#include "formats/readers/plain_csv_warnings.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/match.h"
#include "common/text/escape.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats::plain_csv {
namespace {

// These differ between the samples of one benchmark by nature.
constexpr auto kBookkeepingColumns = std::to_array<absl::string_view>(
    {"", "comment", "date", "id", "index", "iteration", "note", "position", "rep", "repetition",
     "round", "run", "sample", "timestamp", "trial"});

// Each is compared in every row, so a very wide table must not have them all compared.
constexpr size_t kMostUnreadColumns = 32;

}  // namespace

Warnings::Warnings(Source& source, const CsvTable& table, std::span<const CsvTable::Column> read)
    : source_(source), table_(table) {
  const std::vector<std::string>& names = table.column_names();
  for (size_t column = 0; column < names.size() && unread_.size() < kMostUnreadColumns; ++column) {
    const auto is_called = [&](absl::string_view name) {
      return HeadingMatches(names[column], name);
    };
    if (std::ranges::find(read, CsvTable::Column(column)) == read.end() &&
        std::ranges::none_of(kBookkeepingColumns, is_called)) {
      unread_.push_back(column);
    }
  }
}

void Warnings::ObserveSample(size_t row, size_t measurement, double value) {
  if (measurement >= last_rows_.size()) last_rows_.resize(measurement + 1);
  if (const std::optional<size_t> earlier = last_rows_[measurement]) {
    CheckPooling(row, *earlier);
  } else {
    CheckSpelling(row, benchmark_, benchmarks_);
    CheckSpelling(row, metric_, metrics_);
    CheckTotal(row, value);
  }
  last_rows_[measurement] = row;
  sum_ += value;
}

void Warnings::CheckSpelling(size_t row, CsvTable::Column column, LookalikeNames& seen) {
  const absl::string_view name = table_.Cell(row, column);
  if (const std::optional<absl::string_view> lookalike = seen.Add(name)) {
    source_.Warn(table_.LocationOf(row), text::Quoted(name), " looks like ",
                 text::Quoted(*lookalike),
                 " above but is written differently; if they are one, write them alike");
  }
}

void Warnings::CheckPooling(size_t row, size_t earlier) {
  const absl::string_view launch = table_.Cell(row, launch_);
  const absl::string_view earlier_launch = table_.Cell(earlier, launch_);
  if (launch.empty() != earlier_launch.empty()) {
    source_.Warn(table_.LocationOf(launch.empty() ? row : earlier),
                 "the launch is empty, so the row counts as another launch; fill it in");
  }
  if (launch != earlier_launch) return;
  std::erase_if(unread_, [&](size_t column) {
    if (table_.Cell(row, column) == table_.Cell(earlier, column)) return false;
    source_.Warn(table_.LocationOf(row), "the column ", text::Quoted(table_.column_names()[column]),
                 " is not read, so rows of ", text::Quoted(table_.Cell(row, benchmark_)),
                 " that differ in it are pooled; if it is a parameter, put it in the name");
    return true;
  });
}

void Warnings::CheckTotal(size_t row, double value) {
  const absl::string_view name = TrimSpaces(table_.Cell(row, benchmark_));
  const bool is_called_total =
      absl::EndsWithIgnoreCase(name, "total") || absl::EqualsIgnoreCase(name, "sum");
  // A spreadsheet may have rounded what it shows.
  if (is_called_total && row + 1 == table_.row_count() && std::abs(value - sum_) < sum_ / 100) {
    source_.Warn(table_.LocationOf(row), text::Quoted(name),
                 " is the sum of the rows above, but is read as a benchmark; remove it if it is "
                 "not one");
  }
}

}  // namespace perflab::formats::plain_csv
