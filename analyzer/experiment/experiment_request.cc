#include "analyzer/experiment/experiment_request.h"

#include <algorithm>
#include <set>

#include "model/instruction_counts.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostBenchmarksTested = 500;
constexpr size_t kMostSeriesBytes = size_t{256} << 10U;

}  // namespace

void NarrowTo(std::span<const v1::Movement> series, v1::RunRequest& request) {
  std::set<std::string> benchmarks;
  std::set<std::string> metrics;
  std::set<std::pair<std::string, std::string>> platforms;
  request.clear_platforms();
  for (const v1::Movement& one : series) {
    benchmarks.insert(one.subject().benchmark());
    metrics.insert(one.subject().metric());
    if (platforms.emplace(one.machine(), one.configuration()).second)
      *request.add_platforms() = PlacementOf(one);
  }
  request.mutable_filters()->Assign(benchmarks.begin(), benchmarks.end());
  request.mutable_criteria()->mutable_metrics()->Assign(metrics.begin(), metrics.end());
  request.set_spread(v1::SPREAD_EVERY);
  // A suite's series may have been measured in the other way, on request.
  const auto counted = std::ranges::count_if(
      series, [](const v1::Movement& one) { return model::IsInstructionCount(one.subject()); });
  if (counted == std::ssize(series)) request.set_measure(v1::MEASURE_INSTRUCTIONS);
  if (counted == 0) request.set_measure(v1::MEASURE_TIME);
}

v1::RunRequest RequestFor(v1::RunRequest asked, std::span<const SeriesResult> series_results,
                          const std::string& base, const std::string& diff) {
  NarrowTo(SeriesOf(series_results), asked);
  std::set<std::string> suites;
  for (const SeriesResult& one : series_results)
    suites.insert(one.suites.begin(), one.suites.end());
  asked.mutable_suites()->Assign(suites.begin(), suites.end());
  for (v1::Placement& platform : *asked.mutable_platforms()) {
    if (!asked.arms(0).configuration().empty()) platform.clear_configuration();
  }
  return WithRevisions(std::move(asked), base, diff);
}

v1::RunRequest WithRevisions(v1::RunRequest asked, const std::string& base,
                             const std::string& diff) {
  for (int arm = 0; arm < 2; ++arm) {
    const std::string& id = arm == 0 ? base : diff;
    v1::Revision& revision = *asked.mutable_arms(arm)->mutable_revision();
    if (revision.id() == id) continue;
    revision.Clear();
    revision.set_id(id);
  }
  return asked;
}

size_t CountFitting(std::span<const v1::Movement> series) {
  std::set<absl::string_view> benchmarks;
  size_t bytes = 0;
  for (size_t count = 0; count < series.size(); ++count) {
    benchmarks.insert(series[count].subject().benchmark());
    bytes += series[count].ByteSizeLong();
    if (benchmarks.size() > kMostBenchmarksTested || bytes > kMostSeriesBytes) return count;
  }
  return series.size();
}

}  // namespace perflab::analyzer
