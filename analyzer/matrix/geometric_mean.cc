#include "analyzer/matrix/geometric_mean.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "formats/core/result.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

bool CanBeInMean(const v1::Row& row) {
  return row.main() && row.subject().direction() != v1::DIRECTION_UNSPECIFIED;
}

}  // namespace

bool MeanKind::Includes(const v1::Row& row) const {
  return CanBeInMean(row) && row.subject().metric() == metric &&
         model::IsSize(row.subject()) == sizes;
}

MeanKind MeanKindOf(const v1::Matrix& matrix) {
  std::map<std::pair<std::string, bool>, int> counts;
  for (const v1::Row& row : matrix.rows()) {
    if (CanBeInMean(row) && std::ranges::any_of(row.cells(), &v1::Cell::has_ratio))
      ++counts[{row.subject().metric(), model::IsSize(row.subject())}];
  }
  const auto best = std::ranges::max_element(counts, {}, [](const auto& counted) {
    const auto& [kind, count] = counted;
    const auto& [name, is_size] = kind;
    return std::tuple(!is_size, name == formats::kTime, count);
  });
  if (best == counts.end()) return {};
  const auto& [metric, sizes] = best->first;
  return {.metric = metric, .sizes = sizes};
}

void GeometricMean::Add(const v1::Row& row, const v1::Cell& cell) {
  if (!cell.has_ratio() || cell.verdict() == v1::VERDICT_NOISE || !kind_.Includes(row)) return;
  sum_of_logs_ += std::log(cell.ratio());
  ++count_;
}

std::optional<double> GeometricMean::value() const {
  if (count_ == 0) return std::nullopt;
  return std::exp(sum_of_logs_ / count_);
}

void SetGeometricMeans(v1::Matrix& matrix) {
  const MeanKind kind = MeanKindOf(matrix);
  std::vector<GeometricMean> means(matrix.platforms_size(), GeometricMean(kind));
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) means[cell.platform()].Add(row, cell);
  }
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    v1::Platform& platform = *matrix.mutable_platforms(at);
    platform.set_mean_metric(kind.metric);
    platform.set_ratios(means[at].count());
    platform.clear_geometric_mean();
    if (const auto mean = means[at].value()) platform.set_geometric_mean(*mean);
  }
}

}  // namespace perflab::analyzer
