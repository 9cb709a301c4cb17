#include "analyzer/matrix/launch_spread_estimator.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/launch_spread.h"
#include "formats/core/metric_names.h"
#include "model/launch_encoding.h"

namespace perflab::analyzer {
namespace {

constexpr double kTimesIfErratic = 4;

// Empty unless all are positive.
std::vector<double> Logarithms(std::vector<double> values) {
  if (std::ranges::any_of(values, [](double value) { return value <= 0; })) return {};
  for (double& value : values) value = std::log(value);
  return values;
}

}  // namespace

LaunchSpreadEstimator::ByMetric LaunchSpreadEstimator::MarginsOfOthers() const {
  absl::flat_hash_map<uint32_t, BySide<absl::InlinedVector<double, 1>>> medians;
  medians.reserve(comparison_.subjects.size());
  for (const size_t side : {kBase, kDiff}) {
    for (const v1::Launch* launch : launch_set_.launches[side]) {
      for (const v1::Measurement& one : launch->measurements()) {
        if (one.status() != v1::STATUS_OK) continue;
        auto& own = medians[one.subject()][side];
        if (one.samples().empty()) own.push_back(one.summary().centre());
        for (const std::span<const double> process : model::SamplesByProcess(one))
          own.push_back(statistics::Median(process));
      }
    }
  }
  std::map<std::string, std::vector<double>> changes;
  for (const auto& [subject, sides] : medians) {
    const size_t fewer = std::min(sides[kBase].size(), sides[kDiff].size());
    if (fewer == 0 || fewer >= kFewestLaunches) continue;
    const double base = statistics::Median(sides[kBase]);
    const double diff = statistics::Median(sides[kDiff]);
    if (base > 0 && diff > 0)
      changes[comparison_.subjects.at(subject).metric()].push_back(std::log(diff) - std::log(base));
  }
  ByMetric margins;
  const double usual = std::log1p(comparison_.heading.options().launch_spread());
  for (const auto& [metric, own] : changes)
    margins[metric] = statistics::MarginFromChanges(own, usual);
  return margins;
}

LaunchSpread LaunchSpreadEstimator::Of(const v1::Subject& subject, const CellValues& values) {
  const std::vector<double>& base = values.base.launches;
  const std::vector<double>& diff = values.diff.launches;
  const bool is_erratic =
      subject.metric() != formats::kTime && formats::IsErratic(subject.metric());
  LaunchSpread spread{std::log1p(comparison_.heading.options().launch_spread()) *
                          (is_erratic ? kTimesIfErratic : 1),
                      v1::SPREAD_SOURCE_DEFAULT};
  const auto deviation_of = [&](double margin) {
    return statistics::DeviationFromMargin(margin, base.size(), diff.size());
  };
  if (const auto own = statistics::MarginFromHistory(history_(subject))) {
    spread = {deviation_of(*own), v1::SPREAD_SOURCE_HISTORY};
  } else if (!is_erratic) {
    if (!of_others_) of_others_ = MarginsOfOthers();
    if (const auto others = (*of_others_)[subject.metric()])
      spread = {deviation_of(*others), v1::SPREAD_SOURCE_OTHERS};
  }
  if (base.size() + diff.size() > 2)
    spread.deviation =
        statistics::PooledDeviation(spread.deviation, Logarithms(base), Logarithms(diff));
  return spread;
}

}  // namespace perflab::analyzer
