#include "analyzer/report/top_benchmarks.h"

#include <algorithm>
#include <set>
#include "analyzer/report/matrix_tables.h"
#include "analyzer/report/totals.h"

namespace perflab::analyzer {
namespace {

v1::Matrix KeepBenchmarks(v1::Matrix matrix, const std::set<std::string>& benchmarks) {
  auto& rows = *matrix.mutable_rows();
  const auto dropped = std::ranges::remove_if(
      rows, [&](const v1::Row& row) { return !benchmarks.contains(row.subject().benchmark()); });
  rows.erase(dropped.begin(), dropped.end());
  return matrix;
}

// The first `count` benchmarks that have a wanted row.
template <typename Iterator, typename Wanted>
std::set<std::string> FirstBenchmarks(Iterator row, const Iterator& end, size_t count,
                                      Wanted wanted) {
  std::set<std::string> benchmarks;
  for (; row != end && benchmarks.size() < count; ++row) {
    if (wanted(*row)) benchmarks.insert(row->subject().benchmark());
  }
  return benchmarks;
}

}  // namespace

v1::Matrix WorstBenchmarks(v1::Matrix matrix, size_t count) {
  const auto kept = FirstBenchmarks(matrix.rows().begin(), matrix.rows().end(), count,
                                    [](const v1::Row&) { return true; });
  return KeepBenchmarks(std::move(matrix), kept);
}

v1::Matrix LargestChanges(v1::Matrix matrix, size_t count) {
  const auto& rows = matrix.rows();
  auto kept = FirstBenchmarks(rows.begin(), rows.end(), count, [](const v1::Row& row) {
    return std::ranges::count(row.cells(), v1::VERDICT_SLOWER, &v1::Cell::verdict) > 0;
  });
  kept.merge(FirstBenchmarks(rows.rbegin(), rows.rend(), count, [](const v1::Row& row) {
    return row.main() &&
           std::ranges::count(row.cells(), v1::VERDICT_FASTER, &v1::Cell::verdict) > 0;
  }));
  kept.merge(FirstBenchmarks(rows.begin(), rows.end(), rows.size(), [](const v1::Row& row) {
    return std::ranges::count(row.cells(), v1::STATUS_FAILED, &v1::Cell::status) > 0;
  }));
  return KeepBenchmarks(std::move(matrix), kept);
}

void WriteWorstBenchmarks(const v1::Matrix& matrix, size_t count, output::Page& page) {
  WriteChosenRows(matrix, WorstBenchmarks(matrix, count), page);
}

void WriteChosenRows(const v1::Matrix& matrix, const v1::Matrix& chosen, output::Page& page) {
  if (!matrix.has_base()) return WriteValuesTable(chosen, page);
  WriteLegend(matrix, page);
  page.List(
      {matrix.notes().begin(), matrix.notes().begin() + static_cast<int>(matrix.leading_notes())});
  WriteCellTables(chosen, {}, page);
  WriteSummary(matrix, page);
}

}  // namespace perflab::analyzer
