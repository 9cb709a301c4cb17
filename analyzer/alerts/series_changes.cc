#include "analyzer/alerts/series_changes.h"

#include <cmath>
#include <set>

#include "analyzer/detect/creep.h"
#include "analyzer/detect/series_noise.h"
#include "analyzer/history/floors.h"

namespace perflab::analyzer {
namespace {

ChangeLocation LocationOf(const detect::Step& step, std::span<const Point> points) {
  std::vector<double> costs;
  for (size_t at = 0; at < step.start_costs.size(); ++at) {
    const size_t point = step.first_candidate + at;
    costs.insert(costs.end(), points[point].revision - points[point - 1].revision,
                 std::min(step.start_costs[at], ChangeLocation::kMostCost));
  }
  return {points[step.first_candidate - 1].revision + 1, std::move(costs)};
}

// True if the machine or the suite changed where the step may well be.
bool IsAnnotated(const BranchHistory& history, const detect::Step& step,
                 std::span<const Point> points, RevisionSpan likely) {
  for (size_t at = step.begin + 1; at < step.end; ++at) {
    if (likely.Overlaps({points[at - 1].revision + 1, points[at].revision}) &&
        !history.Annotation(points[at - 1], points[at]).empty())
      return true;
  }
  return false;
}

// The points at which a new baseline starts, and the end.
std::set<size_t> BaselinesOf(const BranchHistory& history, std::span<const Point> points,
                             std::span<const detect::Step> steps,
                             std::span<const RevisionSpan> accepted) {
  std::set<size_t> starts = {0, points.size()};
  for (const detect::Step& step : steps) {
    if (step.IsClear()) starts.insert(step.start);
  }
  for (const RevisionSpan& span : accepted)
    starts.insert(std::ranges::upper_bound(points, span.last, {}, &Point::revision) -
                  points.begin());
  for (size_t at = 1; at < points.size(); ++at) {
    if (!history.Annotation(points[at - 1], points[at]).empty()) starts.insert(at);
  }
  return starts;
}

void MarkUndone(std::vector<SeriesChange>& changes, const detect::Floors& floors,
                std::span<const RevisionSpan> accepted) {
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    const RevisionSpan likely = change->location.Likely();
    if (std::ranges::any_of(accepted, std::bind_front(&RevisionSpan::Overlaps, likely))) continue;
    const auto back = std::find_if(change + 1, changes.end(), [&](const SeriesChange& later) {
      return !later.too_recent && later.worse != change->worse &&
             HasComeBack(change->before, change->after, later.after, floors);
    });
    if (back == changes.end()) continue;
    change->undone = back->location;
    back->undoes |= !floors.ArePassedBy(change->before, back->after);
  }
}

}  // namespace

std::vector<SeriesChange> ChangesInSeries(const BranchHistory& history, uint32_t series,
                                          std::span<const Point> points,
                                          std::span<const detect::Step> steps,
                                          const detect::Floors& floors,
                                          std::span<const RevisionSpan> accepted) {
  std::vector<SeriesChange> changes;
  const auto add = [&](const detect::Step& step, ChangeLocation location, bool creep) {
    changes.push_back({.series = series,
                       .worse = IsWorse(history.SubjectOf(series), step.before, step.after),
                       .creep = creep,
                       .clear = step.IsClear(),
                       .too_recent = step.end - step.start < detect::kShortestLevel,
                       .before = step.before,
                       .after = step.after,
                       .size = detect::ScaledDistance(step.before, step.after, floors.noise),
                       .length = creep ? (step.end - step.begin) / 2
                                       : std::min(step.start - step.begin, step.end - step.start),
                       .evidence = step.evidence,
                       .spread = step.spread,
                       .location = std::move(location)});
  };
  for (const detect::Step& step : steps) {
    ChangeLocation location = LocationOf(step, points);
    if (!IsAnnotated(history, step, points, location.Likely()))
      add(step, std::move(location), /*creep=*/false);
  }
  const std::vector<double> values = ValuesOf(points);
  size_t from = 0;
  for (const size_t to : BaselinesOf(history, points, steps, accepted)) {
    if (const auto creep = detect::FindCreep(std::span(values).subspan(from, to - from), floors)) {
      const uint32_t first = points[from + creep->begin].revision + 1;
      const uint32_t last = points[from + creep->end - 1].revision;
      add(*creep, ChangeLocation::Uniform({first, last}), /*creep=*/true);
    }
    from = to;
  }
  std::ranges::stable_sort(
      changes, {}, [](const SeriesChange& change) { return change.location.Likely().last; });
  MarkUndone(changes, floors, accepted);
  return changes;
}

bool HasComeBack(double before, double after, double now, const detect::Floors& floors) {
  const double left = (now - before) / (after - before);
  return left <= 0 || (left < 0.5 && !floors.ArePassedBy(before, now));
}

}  // namespace perflab::analyzer
