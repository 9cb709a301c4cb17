#include "analyzer/matrix/build_matrix.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "analyzer/matrix/benchmark_metric_merger.h"
#include "analyzer/matrix/geometric_mean.h"
#include "analyzer/matrix/notes.h"
#include "analyzer/matrix/platform_cells.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/matrix/side_differences.h"
#include "common/system/parallel.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "formats/core/result.h"

namespace perflab::analyzer {
namespace {

constexpr int kMostUnitNotes = 10;
constexpr size_t kLeastCellsForThread = 2000;

// One benchmark's metrics.
using Benchmark = std::vector<v1::Row>;

auto PlatformOrder(const PlatformResults& results) {
  const v1::Platform& platform = results.platform;
  const v1::Facts& facts = platform.facts();
  return std::tie(facts.arch(), facts.os(), facts.os_version(), platform.machine(),
                  platform.configuration());
}

using Column = std::vector<std::optional<v1::Cell>>;

// By platform. A large matrix takes seconds, so every core takes its share of the platforms.
std::vector<Column> JudgePlatforms(const Comparison& comparison,
                                   const BenchmarkMetricMerger& merger, const RowIndex& index) {
  std::vector<Column> columns(comparison.platforms.size());
  const size_t threads = columns.size() * index.rows().size() / kLeastCellsForThread;
  system::ParallelFor(columns.size(), threads, [&](size_t at) {
    const PlatformResults& results = comparison.platforms[at];
    columns[at] = PlatformCells(comparison, results, index, [&](const v1::Subject& subject) {
      return comparison.history
                 ? comparison.history(results.platform, merger.OwnSubject(at, subject))
                 : std::vector<double>();
    });
  });
  return columns;
}

std::vector<Benchmark> JudgeAll(const Comparison& comparison, const BenchmarkMetricMerger& merger) {
  const RowIndex index(comparison);
  std::vector<v1::Row> rows(index.rows().size());
  std::vector<Column> columns = JudgePlatforms(comparison, merger, index);
  const auto gather_cells = [&](size_t row) {
    for (size_t platform = 0; platform < columns.size(); ++platform) {
      std::optional<v1::Cell>& cell = columns[platform][row];
      if (!cell) continue;
      cell->set_platform(static_cast<uint32_t>(platform));
      merger.NameSides(index.rows()[row].subject, *cell);
      if (!comparison.heading.has_base() && cell->status() == v1::STATUS_ADDED)
        cell->set_status(v1::STATUS_OK);
      *rows[row].add_cells() = *std::move(cell);
    }
  };
  // Row by row, so that a row's cells lie together in memory.
  system::ParallelFor(rows.size(), rows.size() * columns.size() / kLeastCellsForThread,
                      gather_cells);
  columns.clear();

  std::vector<Benchmark> benchmarks;
  std::unordered_map<std::string, size_t> by_name;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].cells().empty()) continue;
    *rows[row].mutable_subject() = index.rows()[row].subject;
    for (const std::string& suite : index.rows()[row].suites) {
      if (!suite.empty()) rows[row].add_suites(suite);
    }
    const auto [entry, is_new] =
        by_name.emplace(rows[row].subject().benchmark(), benchmarks.size());
    if (is_new) benchmarks.emplace_back();
    benchmarks[entry->second].push_back(std::move(rows[row]));
  }
  return benchmarks;
}

bool HasValues(const v1::Row& row) {
  return std::ranges::any_of(
      row.cells(), [](const v1::Cell& cell) { return cell.has_base() || cell.has_diff(); });
}

// Leaves the metrics that were asked for, the main one first and with the change in allocation.
void ChooseMetrics(Benchmark& rows, std::span<const std::string> wanted) {
  std::map<uint32_t, double> allocation_changes;
  for (const v1::Row& row : rows) {
    if (row.subject().metric() != formats::kAllocated) continue;
    for (const v1::Cell& cell : row.cells()) {
      if (cell.has_base() && cell.has_diff())
        allocation_changes[cell.platform()] = cell.diff() - cell.base();
    }
  }
  // A benchmark that was never measured has no metric of its own to go by.
  std::erase_if(rows, [&](const v1::Row& row) {
    return row.subject().id() != 0 && !text::PassesFilter(wanted, row.subject().metric());
  });
  if (rows.empty()) return;
  std::ranges::stable_sort(rows, std::less<>(), [](const v1::Row& row) {
    return std::pair(!HasValues(row), row.subject().metric() != formats::kTime);
  });
  rows.front().set_main(true);
  for (v1::Cell& cell : *rows.front().mutable_cells()) {
    const auto change = allocation_changes.find(cell.platform());
    if (change != allocation_changes.end()) cell.set_allocation_change(change->second);
  }
}

// From the worst to the best.
enum class Severity : uint8_t { kMainSlower, kOtherSlower, kFailed, kHasRatio, kNoRatio };

// Benchmarks are ordered by their worst cell: by its severity, and then by its ratio.
using SortKey = std::pair<Severity, double>;

SortKey SortKeyOf(const Benchmark& rows) {
  SortKey worst(Severity::kNoRatio, 0);
  for (const v1::Row& row : rows) {
    const Severity if_slower = row.main() ? Severity::kMainSlower : Severity::kOtherSlower;
    for (const v1::Cell& cell : row.cells()) {
      if (cell.verdict() == v1::VERDICT_SLOWER) worst = std::min(worst, {if_slower, cell.ratio()});
      if (cell.status() == v1::STATUS_FAILED) worst = std::min(worst, {Severity::kFailed, 0});
      if (row.main() && cell.has_ratio())
        worst = std::min(worst, {Severity::kHasRatio, cell.ratio()});
    }
  }
  return worst;
}

void NoteMixedUnits(const std::vector<Benchmark>& benchmarks, v1::Matrix& matrix) {
  int noted = 0;
  for (const Benchmark& rows : benchmarks) {
    std::map<std::string, const v1::Subject*> by_metric;
    for (const v1::Row& row : rows) {
      const v1::Subject& subject = row.subject();
      if (!HasValues(row)) continue;
      const auto [first, is_new] = by_metric.emplace(subject.metric(), &subject);
      if (is_new || ++noted > kMostUnitNotes) continue;
      const std::string& unit = first->second->unit();
      matrix.add_notes(absl::StrCat(
          text::Quoted(subject.benchmark()), " has its ", text::Printable(subject.metric()),
          unit == subject.unit() ? " with two directions"
                                 : absl::StrCat(" in mixed units, ", text::Quoted(unit), " and ",
                                                text::Quoted(subject.unit())),
          ", which are not compared with each other."));
    }
  }
}

}  // namespace

v1::Matrix BuildMatrix(Comparison comparison) {
  std::ranges::sort(comparison.platforms, std::less<>(), PlatformOrder);
  const BenchmarkMetricMerger merger(comparison);
  v1::Matrix matrix = comparison.heading;
  matrix.clear_notes();
  for (const auto& notes : {DifferenceNotes(comparison), merger.notes()})
    matrix.mutable_notes()->Add(notes.begin(), notes.end());
  matrix.set_leading_notes(matrix.notes_size());
  matrix.mutable_notes()->MergeFrom(comparison.heading.notes());
  for (const PlatformResults& results : comparison.platforms) {
    v1::Platform& platform = *matrix.add_platforms() = results.platform;
    *platform.mutable_base_origin() = OriginOf(results, kBase);
    *platform.mutable_diff_origin() = OriginOf(results, kDiff);
  }

  std::vector<Benchmark> benchmarks = JudgeAll(comparison, merger);
  const std::vector<std::string> metrics(matrix.options().metrics().begin(),
                                         matrix.options().metrics().end());
  std::vector<std::pair<SortKey, size_t>> order;
  for (Benchmark& rows : benchmarks) {
    ChooseMetrics(rows, metrics);
    order.emplace_back(SortKeyOf(rows), order.size());
  }
  NoteMixedUnits(benchmarks, matrix);
  std::ranges::sort(order);
  for (const auto& [key, at] : order) {
    for (v1::Row& row : benchmarks[at]) {
      if (matrix.has_base()) row.set_scope(ScopeOf(row, matrix.platforms()));
      *matrix.add_rows() = std::move(row);
    }
  }
  SetGeometricMeans(matrix);
  AddJudgingNotes(matrix);
  return matrix;
}

}  // namespace perflab::analyzer
