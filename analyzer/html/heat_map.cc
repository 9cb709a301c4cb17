#include "analyzer/html/heat_map.h"

#include "common/protocol/json.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

char CodeOf(const v1::Cell& cell) {
  if (cell.status() == v1::STATUS_FAILED) return 'X';
  if (cell.status() == v1::STATUS_SKIPPED) return 'K';
  if (cell.status() == v1::STATUS_ADDED) return 'A';
  if (cell.status() == v1::STATUS_REMOVED) return 'R';
  if (cell.verdict() == v1::VERDICT_SLOWER) return 'S';
  if (cell.verdict() == v1::VERDICT_FASTER) return 'F';
  if (cell.verdict() == v1::VERDICT_NOISE) return 'N';
  return cell.inconclusive() ? '?' : '=';
}

}  // namespace

nlohmann::json HeatMapOf(const v1::Matrix& matrix) {
  v1::Matrix heading;
  heading.set_project(matrix.project());
  heading.set_run_id(matrix.run_id());
  if (matrix.has_base()) *heading.mutable_base() = matrix.base();
  *heading.mutable_diff() = matrix.diff();
  *heading.mutable_options() = matrix.options();
  heading.mutable_options()->clear_filters();
  *heading.mutable_platforms() = matrix.platforms();
  *heading.mutable_notes() = matrix.notes();
  heading.set_leading_notes(matrix.leading_notes());
  nlohmann::json map = nlohmann::json::parse(rpc::ToApiJson(heading));
  for (const v1::Row& row : matrix.rows()) {
    std::string codes(matrix.platforms_size(), ' ');
    nlohmann::json figures(codes.size(), 0);
    for (const v1::Cell& cell : row.cells()) {
      const bool is_value = !matrix.has_base() && cell.status() == v1::STATUS_OK;
      codes[cell.platform()] = is_value ? 'V' : CodeOf(cell);
      if (is_value) figures[cell.platform()] = cell.diff();
      if (cell.has_ratio()) figures[cell.platform()] = cell.ratio();
    }
    const v1::Subject& subject = row.subject();
    map["rows"].push_back({subject.benchmark(), subject.metric(), subject.unit(), row.main(),
                           subject.direction() != v1::DIRECTION_UNSPECIFIED, row.scope(),
                           std::move(codes), std::move(figures),
                           subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER});
  }
  return map;
}

}  // namespace perflab::analyzer
