#include "analyzer/alerts/series_changes.h"

#include <cmath>
#include <set>

#include "analyzer/detect/creep.h"
#include "analyzer/detect/series_noise.h"
#include "analyzer/history/floors.h"

namespace perflab::analyzer {
namespace {

Place PlaceOf(const detect::Step& step, std::span<const Point> points) {
  std::vector<double> costs;
  for (size_t at = 0; at < step.misplacement.size(); ++at) {
    const size_t point = step.first_place + at;
    costs.insert(costs.end(), points[point].revision - points[point - 1].revision,
                 std::min(step.misplacement[at], Place::kMostCost));
  }
  return {points[step.first_place - 1].revision + 1, std::move(costs)};
}

// True if the machine or the suite changed where the step may well be.
bool IsAnnotated(const BranchHistory& results, const detect::Step& step, std::span<const Point> points,
                 RevisionSpan likely) {
  for (size_t at = step.begin + 1; at < step.end; ++at) {
    if (likely.Overlaps({points[at - 1].revision + 1, points[at].revision}) &&
        !results.Annotation(points[at - 1], points[at]).empty())
      return true;
  }
  return false;
}

// The points at which a stretch with one baseline starts, and the end.
std::set<size_t> BaselinesOf(const BranchHistory& results, std::span<const Point> points,
                             std::span<const detect::Step> steps, std::span<const RevisionSpan> accepted) {
  std::set<size_t> starts = {0, points.size()};
  for (const detect::Step& step : steps) {
    if (step.IsClear()) starts.insert(step.start);
  }
  for (const RevisionSpan& span : accepted)
    starts.insert(std::ranges::upper_bound(points, span.last, {}, &Point::revision) -
                  points.begin());
  for (size_t at = 1; at < points.size(); ++at) {
    if (!results.Annotation(points[at - 1], points[at]).empty()) starts.insert(at);
  }
  return starts;
}

void MarkUndone(std::vector<Shift>& shifts, const detect::Floors& floors,
                std::span<const RevisionSpan> accepted) {
  for (auto shift = shifts.begin(); shift != shifts.end(); ++shift) {
    const RevisionSpan likely = shift->place.Likely();
    if (std::ranges::any_of(accepted, std::bind_front(&RevisionSpan::Overlaps, likely))) continue;
    const auto back = std::find_if(shift + 1, shifts.end(), [&](const Shift& later) {
      return !later.fresh && later.worse != shift->worse &&
             HasComeBack(shift->before, shift->after, later.after, floors);
    });
    if (back == shifts.end()) continue;
    shift->undone = back->place;
    back->undoes |= !floors.ArePassedBy(shift->before, back->after);
  }
}

}  // namespace

std::vector<Shift> ShiftsOf(const BranchHistory& results, uint32_t series, std::span<const Point> points,
                            std::span<const detect::Step> steps, const detect::Floors& floors,
                            std::span<const RevisionSpan> accepted) {
  std::vector<Shift> shifts;
  const auto add = [&](const detect::Step& step, Place place, bool creep) {
    const std::vector<double> ends = detect::Scaled({{step.before, step.after}}, floors.noise);
    shifts.push_back({.series = series,
                      .worse = IsWorse(results.SubjectOf(series), step.before, step.after),
                      .creep = creep,
                      .clear = step.IsClear(),
                      .fresh = step.end - step.start < detect::kShortestLevel,
                      .before = step.before,
                      .after = step.after,
                      .size = std::abs(ends[1] - ends[0]),
                      .length = creep ? (step.end - step.begin) / 2
                                      : std::min(step.start - step.begin, step.end - step.start),
                      .evidence = step.evidence,
                      .spread = step.spread,
                      .place = std::move(place)});
  };
  for (const detect::Step& step : steps) {
    Place place = PlaceOf(step, points);
    if (!IsAnnotated(results, step, points, place.Likely())) add(step, std::move(place), false);
  }
  const std::vector<double> values = ValuesOf(points);
  size_t from = 0;
  for (const size_t to : BaselinesOf(results, points, steps, accepted)) {
    if (const auto creep = detect::FindCreep(std::span(values).subspan(from, to - from), floors)) {
      const uint32_t first = points[from + creep->begin].revision + 1;
      add(*creep, {first, std::vector<double>(points[from + creep->end - 1].revision + 1 - first)},
          true);
    }
    from = to;
  }
  std::ranges::stable_sort(shifts, {},
                           [](const Shift& shift) { return shift.place.Likely().last; });
  MarkUndone(shifts, floors, accepted);
  return shifts;
}

bool HasComeBack(double before, double after, double now, const detect::Floors& floors) {
  const double left = (now - before) / (after - before);
  return left <= 0 || (left < 0.5 && !floors.ArePassedBy(before, now));
}

}  // namespace perflab::analyzer
