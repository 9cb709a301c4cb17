#include "analyzer/history/trend.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzer/history/series_queries.h"
#include "analyzer/matrix/verdict.h"
#include "common/status/status.h"
#include "formats/core/result.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kRevisionsInTrend = 50;
constexpr size_t kMostSubjectsInTrend = 500;

bool IsMainTime(const v1::Subject& subject) {
  return IsTime(subject) && subject.metric() == formats::kTime;
}

// For each position of the timeline from `first` on, as in Trend.ratios.
std::vector<double> TrendRatios(const BranchHistory& history, uint32_t first) {
  std::vector<double> gains(history.timeline().revisions.size() - first);  // As logarithms.
  size_t counted = 0;
  for (uint32_t series = 0; series < history.series().size(); ++series) {
    const v1::Subject& subject = history.SubjectOf(series);
    const Point* previous = nullptr;
    for (const Point& point : history.PointsOf(series)) {
      if (point.revision < first || point.value <= 0) continue;
      if (previous != nullptr && history.Annotation(*previous, point).empty()) {
        if (const auto ratio = SpeedRatio(subject, previous->value, point.value))
          gains[point.revision - first] += std::log(*ratio);
      }
      previous = &point;
    }
    if (previous != nullptr) ++counted;
  }
  std::vector<double> ratios;
  if (counted == 0) return ratios;
  ratios.reserve(gains.size());
  double so_far = 0;
  for (const double gain : gains) {
    so_far += gain;
    ratios.push_back(std::exp(so_far / static_cast<double>(counted)));
  }
  return ratios;
}

}  // namespace

absl::StatusOr<v1::Trend> TrendOf(const PointSource& source, const v1::ProjectConfig& config) {
  ASSIGN_OR_RETURN(const v1::SeriesList list, source.ListSeries(config.project()));
  v1::Trend trend;
  absl::StatusOr<SeriesReader> reader = OpenBranchOrDefault(source, list, config, "");
  // No history is an empty trend, whether the branch has no points or the lab no longer has it.
  if (absl::IsNotFound(reader.status())) return trend;
  RETURN_IF_ERROR(reader.status());

  const bool has_times = std::ranges::any_of(list.subjects(), IsMainTime);
  std::set<std::string> candidates;
  for (const v1::Subject& stored : list.subjects()) {
    const v1::Subject subject = ConfiguredSubject(config.settings(), stored);
    if (has_times ? IsMainTime(subject) : subject.direction() != v1::DIRECTION_UNSPECIFIED)
      candidates.insert(subject.SerializeAsString());
  }
  const size_t stride = (candidates.size() + kMostSubjectsInTrend - 1) / kMostSubjectsInTrend;
  std::set<std::string> chosen;
  for (size_t at = 0; const std::string& candidate : candidates) {
    if (at++ % stride == 0) chosen.insert(candidate);
  }
  reader->Select([&](const v1::Subject& one) { return chosen.contains(one.SerializeAsString()); },
                 [](const v1::PlatformSeries&) { return true; });
  ASSIGN_OR_RETURN(const BranchHistory history, reader->ReadLast(kRevisionsInTrend));

  const std::vector<v1::Revision>& timeline = history.timeline().revisions;
  const auto first =
      static_cast<uint32_t>(timeline.size() - std::min(timeline.size(), kRevisionsInTrend));
  const std::vector<double> ratios = TrendRatios(history, first);
  if (ratios.empty()) return trend;
  trend.mutable_ratios()->Assign(ratios.begin(), ratios.end());
  trend.mutable_revisions()->Assign(timeline.begin() + first, timeline.end());
  if (has_times) trend.set_metric(std::string(formats::kTime));
  trend.set_subjects(static_cast<uint32_t>(chosen.size()));
  trend.set_all_subjects(static_cast<uint32_t>(candidates.size()));
  return trend;
}

}  // namespace perflab::analyzer
