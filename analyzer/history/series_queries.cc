#include "analyzer/history/series_queries.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "analyzer/history/floors.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/descriptive.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "config/machine_selector.h"
#include "config/settings.h"
#include "model/points.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostSeriesShown = 5000;
// A platform whose job is under way has no points yet at its last revision.
constexpr size_t kRevisionsSearchedForNoise = 10;

absl::StatusOr<v1::Catalog::Noise> NoiseOf(const PointSource& source, const std::string& project,
                                           const v1::PlatformSeries& platform,
                                           const absl::flat_hash_set<uint32_t>& times) {
  v1::ReadPointsRequest request;
  request.set_project(project);
  request.add_revisions(platform.revision());
  request.add_machine_ids(platform.machine_id());
  request.set_most(1);
  std::vector<double> spreads;
  const auto take = [&](const v1::ReadPointsResponse& response) {
    for (const v1::PointSet& set : response.sets()) {
      if (set.configuration() != platform.configuration()) continue;
      for (int at = 0; at < set.points().subjects_size(); ++at) {
        if (times.contains(set.points().subjects(at)))
          spreads.push_back(set.points().spreads(at) * model::kSpreadUnit);
      }
    }
  };
  RETURN_IF_ERROR(source.ReadPoints(request, take));
  if (spreads.empty()) {
    ASSIGN_OR_RETURN(const auto revisions, source.ListMeasured(project, ""));
    for (size_t at = 0; at < std::min(revisions.size(), kRevisionsSearchedForNoise); ++at)
      request.add_revisions(revisions[at].id());
    RETURN_IF_ERROR(source.ReadPoints(request, take));
  }
  v1::Catalog::Noise noise;
  noise.mutable_platform()->set_machine(platform.machine());
  noise.mutable_platform()->set_configuration(platform.configuration());
  if (!spreads.empty()) noise.set_spread(statistics::Median(spreads));
  return noise;
}

}  // namespace

absl::StatusOr<SeriesReader> OpenBranchOrDefault(const PointSource& source,
                                                 const v1::SeriesList& list,
                                                 const v1::ProjectConfig& config,
                                                 const std::string& branch) {
  ASSIGN_OR_RETURN(SeriesReader reader, SeriesReader::Open(source, list, config, branch));
  // Results that were all imported with one --branch need none here.
  if (reader.timeline().revisions.empty() && branch.empty() && list.branches_size() == 1) {
    ASSIGN_OR_RETURN(reader, SeriesReader::Open(source, list, config, list.branches(0)));
  }
  if (!reader.timeline().revisions.empty()) return reader;
  return NotFound(text::Quoted(config.project()), " has no history",
                  branch.empty() ? "" : " on " + text::Quoted(branch),
                  "; start one with `perflab watch` or `perflab import --history`. An imported ",
                  "revision that the lab's mirror lacks needs --date to have a place in it");
}

v1::Series SeriesOf(const BranchHistory& history, const v1::Settings& settings, uint32_t series,
                    uint32_t last) {
  v1::Series shown;
  const v1::Subject& subject = *shown.mutable_subject() = history.SubjectOf(series);
  *shown.mutable_platform() = history.PlatformOf(series);
  const std::span<const Point> points = history.PointsOf(series);
  const size_t first = last == 0 ? 0 : points.size() - std::min<size_t>(last, points.size());
  std::map<size_t, v1::Series::Mark> marks;
  const detect::Floors floors =
      FloorsOf(config::RuleFor(settings.rules(), subject.benchmark()), subject);
  for (const detect::Step& step : detect::FindSteps(ValuesOf(points), floors)) {
    if (!step.IsClear() || step.start < first) continue;
    marks[step.start].set_before(step.before);
    marks[step.start].set_after(step.after);
  }
  for (size_t at = first; at < points.size(); ++at) {
    shown.add_revisions(points[at].revision);
    shown.add_values(points[at].value);
    shown.add_spreads(
        static_cast<float>(std::abs(points[at].value) * points[at].spread * model::kSpreadUnit));
    const std::string annotation = at == 0 ? "" : history.Annotation(points[at - 1], points[at]);
    if (!annotation.empty()) marks[at].set_annotation(annotation);
  }
  for (auto& [point, mark] : marks) {
    mark.set_point(static_cast<uint32_t>(point - first));
    *shown.add_marks() = mark;
  }
  return shown;
}

absl::StatusOr<v1::History> HistoryOf(const PointSource& source, const v1::ProjectConfig& config,
                                      std::span<const v1::Machine> machines,
                                      const v1::HistoryRequest& request) {
  ASSIGN_OR_RETURN(const v1::SeriesList list, source.ListSeries(config.project()));
  ASSIGN_OR_RETURN(SeriesReader reader,
                   OpenBranchOrDefault(source, list, config, request.branch()));
  ASSIGN_OR_RETURN(const config::MachineSelector selector,
                   config::MachineSelector::Parse(request.selector()));
  const auto is_selected = [&](const auto& platform) {
    const auto known = std::ranges::find(machines, platform.machine(), &v1::Machine::name);
    v1::Machine machine = known == machines.end() ? v1::Machine() : *known;
    *machine.mutable_facts() = platform.facts();
    return selector.Matches(machine);
  };
  const std::vector<std::string> filters(request.filters().begin(), request.filters().end());
  const std::vector<std::string> metrics(request.metrics().begin(), request.metrics().end());
  const size_t matching = reader.Select(
      [&](const v1::Subject& subject) {
        return text::PassesFilter(filters, subject.benchmark()) &&
               text::PassesFilter(metrics, subject.metric());
      },
      is_selected);
  if (matching > kMostSeriesShown) {
    return BadInput(matching, " series match, and at most ", kMostSeriesShown,
                    " are shown; narrow it with --filter, or use `perflab export`");
  }
  reader.ReadPastGaps();
  // Steps among the first points that are shown need those before them.
  const uint32_t last = std::min<uint32_t>(request.last(), reader.timeline().revisions.size());
  ASSIGN_OR_RETURN(const BranchHistory history,
                   reader.ReadLast(last == 0 ? 0 : last + detect::kEvidencePoints));

  std::vector<uint32_t> wanted;
  for (uint32_t series = 0; series < history.series().size(); ++series) {
    if (is_selected(history.PlatformOf(series))) wanted.push_back(series);
  }
  std::ranges::sort(wanted, {}, [&](uint32_t series) {
    const v1::Subject& subject = history.SubjectOf(series);
    const v1::Platform& platform = history.PlatformOf(series);
    return std::tuple(subject.benchmark(), subject.metric() != "time", subject.metric(),
                      platform.machine(), platform.configuration());
  });
  v1::History shown;
  shown.mutable_revisions()->Assign(history.timeline().revisions.begin(),
                                    history.timeline().revisions.end());
  for (const uint32_t series : wanted)
    *shown.add_series() = SeriesOf(history, config.settings(), series, last);
  return shown;
}

absl::StatusOr<v1::Catalog> CatalogOf(const PointSource& source, const v1::ProjectConfig& config,
                                      bool platforms_only) {
  ASSIGN_OR_RETURN(const v1::SeriesList list, source.ListSeries(config.project()));
  v1::Catalog catalog;
  *catalog.mutable_branches() = list.branches();
  std::set<std::string> named;
  absl::flat_hash_set<uint32_t> times;
  for (const v1::Subject& stored : list.subjects()) {
    if (IsTime(stored)) times.insert(stored.id());
    const v1::Subject subject = ConfiguredSubject(config.settings(), stored);
    if (!platforms_only && named.insert(subject.SerializeAsString()).second)
      *catalog.add_subjects() = subject;
  }
  std::map<std::pair<uint64_t, std::string>, const v1::PlatformSeries*> newest;
  for (const v1::PlatformSeries& platform : list.platforms()) {
    const v1::PlatformSeries*& known = newest[{platform.machine_id(), platform.configuration()}];
    if (known == nullptr || known->launch() < platform.launch()) known = &platform;
  }
  for (const auto& [key, platform] : newest) {
    ASSIGN_OR_RETURN(*catalog.add_platforms(), NoiseOf(source, config.project(), *platform, times));
  }
  return catalog;
}

}  // namespace perflab::analyzer
