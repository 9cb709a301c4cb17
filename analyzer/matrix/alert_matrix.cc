#include "analyzer/matrix/alert_matrix.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analyzer/matrix/geometric_mean.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/matrix/verdict.h"
#include "common/text/glob.h"

namespace perflab::analyzer {
namespace {

using RowName = std::tuple<std::string, std::string, std::string>;

RowName RowNameOf(const v1::Subject& subject) {
  return {subject.benchmark(), subject.metric(), subject.unit()};
}

// Adds the platform if it has results at neither end.
uint32_t ColumnFor(const v1::Movement& movement, v1::Matrix& matrix) {
  const auto found = std::ranges::find_if(matrix.platforms(), [&](const v1::Platform& one) {
    return one.machine() == movement.machine() && one.configuration() == movement.configuration();
  });
  const auto column = static_cast<uint32_t>(found - matrix.platforms().begin());
  if (found == matrix.platforms().end()) {
    v1::Platform& added = *matrix.add_platforms();
    added.set_machine(movement.machine());
    added.set_configuration(movement.configuration());
  }
  return column;
}

v1::Cell CellOfLevels(const v1::Movement& movement, v1::Verdict verdict, uint32_t column) {
  v1::Cell cell;
  cell.set_platform(column);
  cell.set_status(v1::STATUS_OK);
  cell.set_verdict(verdict);
  cell.set_basis(v1::BASIS_HISTORY);
  cell.set_base(movement.before());
  cell.set_diff(movement.after());
  if (const auto ratio = SpeedRatio(movement.subject(), movement.before(), movement.after()))
    cell.set_ratio(*ratio);
  return cell;
}

bool Exceeds(const v1::Movement& movement, const v1::Threshold& threshold) {
  const double change = std::abs(movement.after() - movement.before());
  if (threshold.has_nanoseconds())
    return !IsTime(movement.subject()) || change > threshold.nanoseconds();
  return change > threshold.relative() * std::min(movement.before(), movement.after());
}

void ShowMovement(const v1::Movement& movement, v1::Verdict verdict, uint32_t column,
                  v1::Row& row) {
  auto& cells = *row.mutable_cells();
  const auto stored = std::ranges::find(cells, column, &v1::Cell::platform);
  if (stored == cells.end()) {
    cells.Add(CellOfLevels(movement, verdict, column));
  } else if (stored->verdict() != verdict && stored->basis() != v1::BASIS_ROUNDS &&
             stored->status() != v1::STATUS_FAILED) {
    *stored = CellOfLevels(movement, verdict, column);
  }
}

}  // namespace

v1::Matrix MatrixOfAlert(v1::Matrix stored, const v1::Alert& alert, const v1::Threshold& least) {
  std::map<RowName, v1::Row> stored_rows;
  for (v1::Row& row : *stored.mutable_rows()) {
    const RowName name = RowNameOf(row.subject());
    stored_rows[name] = std::move(row);
  }
  v1::Matrix matrix = std::move(stored);
  matrix.clear_rows();
  const std::vector globs(matrix.options().filters().begin(), matrix.options().filters().end());
  const std::set names(globs.begin(), globs.end());
  const v1::Verdict verdict =
      alert.kind() == v1::Alert::KIND_REGRESSION ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER;
  std::map<RowName, v1::Row*> rows;
  std::set<std::string> benchmarks;
  for (const v1::Movement& movement : alert.finding().movements()) {
    const v1::Subject& subject = movement.subject();
    if (!names.contains(subject.benchmark()) && !text::PassesFilter(globs, subject.benchmark()))
      continue;
    v1::Row*& row = rows[RowNameOf(subject)];
    if (row == nullptr) {
      row = matrix.add_rows();
      *row = std::move(stored_rows[RowNameOf(subject)]);
      *row->mutable_subject() = subject;
      row->set_main(benchmarks.insert(subject.benchmark()).second);
    }
    ShowMovement(movement, Exceeds(movement, least) ? verdict : v1::VERDICT_SAME,
                 ColumnFor(movement, matrix), *row);
  }
  bool has_levels = false;
  for (v1::Row& row : *matrix.mutable_rows()) {
    std::ranges::sort(*row.mutable_cells(), {}, &v1::Cell::platform);
    row.set_scope(ScopeOf(row, matrix.platforms()));
    has_levels =
        has_levels || std::ranges::count(row.cells(), v1::BASIS_HISTORY, &v1::Cell::basis) > 0;
  }
  if (has_levels) {
    matrix.add_notes(
        "Where these two revisions alone do not show the change, a cell has its series' levels "
        "before and after it.");
  }
  SetGeometricMeans(matrix);
  return matrix;
}

}  // namespace perflab::analyzer
