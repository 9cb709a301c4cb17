#include "analyzer/history/query.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analyzer/history/floors.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/describe.h"
#include "common/config/selector.h"
#include "common/config/settings.h"
#include "common/status/status.h"
#include "common/text/glob.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostSeriesShown = 5000;

}  // namespace

v1::Series SeriesOf(const Results& results, const Line& line, const v1::Settings& settings,
                    uint32_t series, uint32_t last) {
  v1::Series shown;
  const v1::Subject& subject = *shown.mutable_subject() = results.SubjectOf(series);
  *shown.mutable_platform() = results.PlatformOf(series);
  const std::vector<Point> points = results.Along(line, series);
  const size_t first = last == 0 ? 0 : points.size() - std::min<size_t>(last, points.size());
  std::map<size_t, v1::Series::Mark> marks;
  for (const detect::Step& step : detect::FindSteps(
           ValuesOf(points),
           FloorsOf(config::RuleFor(settings.rules(), subject.benchmark()), subject))) {
    if (!step.IsClear() || step.start < first) continue;
    marks[step.start].set_before(step.before);
    marks[step.start].set_after(step.after);
  }
  for (size_t at = first; at < points.size(); ++at) {
    shown.add_revisions(points[at].revision);
    shown.add_values(points[at].value);
    shown.add_spreads(
        static_cast<float>(std::abs(points[at].value) * points[at].spread * Point::kSpreadUnit));
    const std::string annotation = at == 0 ? "" : results.Annotation(points[at - 1], points[at]);
    if (!annotation.empty()) marks[at].set_annotation(annotation);
  }
  for (const auto& [point, mark] : marks)
    (*shown.add_marks() = mark).set_point(static_cast<uint32_t>(point - first));
  return shown;
}

absl::StatusOr<v1::History> HistoryOf(const Results& results, const Line& line,
                                      const v1::Settings& settings,
                                      std::span<const v1::Machine> machines,
                                      const v1::HistoryRequest& request) {
  ASSIGN_OR_RETURN(const config::Selector selector, config::Selector::Parse(request.selector()));
  std::vector<bool> selected;
  for (const v1::Platform& platform : results.platforms()) {
    const auto known = std::ranges::find(machines, platform.machine(), &v1::Machine::name);
    v1::Machine machine = known == machines.end() ? v1::Machine() : *known;
    *machine.mutable_facts() = platform.facts();
    selected.push_back(selector.Matches(machine));
  }
  const std::vector<std::string> filters(request.filters().begin(), request.filters().end());
  const std::vector<std::string> metrics(request.metrics().begin(), request.metrics().end());
  std::vector<uint32_t> wanted;
  for (uint32_t series = 0; series < results.series().size(); ++series) {
    const v1::Subject& subject = results.SubjectOf(series);
    if (results.SiblingsOf(series).front() != series ||
        !text::PassesFilter(filters, subject.benchmark()) ||
        !text::PassesFilter(metrics, subject.metric()))
      continue;
    std::ranges::copy_if(results.SiblingsOf(series), std::back_inserter(wanted),
                         [&](uint32_t one) { return selected[results.series()[one].platform]; });
  }
  if (wanted.size() > kMostSeriesShown) {
    return BadInput(wanted.size(), " series match, and at most ", kMostSeriesShown,
                    " are shown; narrow it with --filter, or use `perflab export`");
  }
  std::ranges::sort(wanted, {}, [&](uint32_t series) {
    const v1::Subject& subject = results.SubjectOf(series);
    const v1::Platform& platform = results.PlatformOf(series);
    return std::tuple(subject.benchmark(), subject.metric() != "time", subject.metric(),
                      platform.machine(), platform.configuration());
  });
  v1::History history;
  history.mutable_revisions()->Assign(line.revisions.begin(), line.revisions.end());
  for (const uint32_t series : wanted) {
    v1::Series shown = SeriesOf(results, line, settings, series, request.last());
    if (!shown.values().empty()) *history.add_series() = std::move(shown);
  }
  return history;
}

v1::Catalog CatalogOf(const Results& results, bool platforms_only) {
  v1::Catalog catalog;
  std::vector<std::vector<double>> spreads(results.platforms().size());
  for (uint32_t at = 0; at < results.series().size(); ++at) {
    const Results::Series& series = results.series()[at];
    if (!platforms_only && results.SiblingsOf(at).front() == at)
      *catalog.add_subjects() = results.SubjectOf(at);
    if (!series.points.empty() && IsTime(results.SubjectOf(at)))
      spreads[series.platform].push_back(series.points.back().spread * Point::kSpreadUnit);
  }
  for (size_t at = 0; at < spreads.size(); ++at) {
    v1::Catalog::Noise& noise = *catalog.add_platforms();
    noise.mutable_platform()->set_machine(results.platforms()[at].machine());
    noise.mutable_platform()->set_configuration(results.platforms()[at].configuration());
    if (!spreads[at].empty()) noise.set_spread(statistics::Median(spreads[at]));
  }
  catalog.mutable_branches()->Assign(results.branches().begin(), results.branches().end());
  return catalog;
}

}  // namespace perflab::analyzer
