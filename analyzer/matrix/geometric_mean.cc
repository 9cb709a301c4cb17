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
         results::IsSize(row.subject()) == sizes;
}

MeanKind MeanKindOf(const v1::Matrix& matrix) {
  std::map<std::pair<std::string, bool>, int> counts;
  for (const v1::Row& row : matrix.rows()) {
    if (CanBeInMean(row) && std::ranges::any_of(row.cells(), &v1::Cell::has_ratio))
      ++counts[{row.subject().metric(), results::IsSize(row.subject())}];
  }
  const auto best = std::ranges::max_element(counts, {}, [](const auto& counted) {
    const auto& [metric, sizes] = counted.first;
    return std::tuple(!sizes, metric == formats::kTime, counted.second);
  });
  if (best == counts.end()) return {};
  return {.metric = best->first.first, .sizes = best->first.second};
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
  for (int platform = 0; platform < matrix.platforms_size(); ++platform) {
    matrix.mutable_platforms(platform)->set_mean_metric(kind.metric);
    matrix.mutable_platforms(platform)->set_ratios(means[platform].count());
    matrix.mutable_platforms(platform)->clear_geometric_mean();
    if (const auto mean = means[platform].value())
      matrix.mutable_platforms(platform)->set_geometric_mean(*mean);
  }
}

}  // namespace perflab::analyzer
