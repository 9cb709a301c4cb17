#include "analyzer/alerts/confirmed_finding.h"

#include <cmath>
#include <map>
#include "analyzer/alerts/finding.h"
#include "analyzer/detect/series_noise.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer {
namespace {

// The detector sees a longer stay by itself, and its end too.
constexpr size_t kLongestUnseenStay = 6;
// Half the change must be this many standard errors before a series counts as back.
constexpr double kErrorsToComeBack = 3;

Place Evenly(RevisionSpan span) { return {span.first, std::vector<double>(span.last - span.first + 1)}; }

// Where the series came back, if it did so before the detector could see it move.
std::optional<Place> QuickReturn(const Shift& shift, std::span<const Point> points, RevisionSpan span,
                                 const detect::Floors& floors) {
  const BeforeAndAfter sides = ValuesAround(points, span);
  if (sides.before.empty() || shift.size <= 0) return std::nullopt;
  const double before = statistics::Median(sides.before);
  const double after = shift.before == 0 ? shift.after : before * shift.after / shift.before;
  const double blur = 2 * kErrorsToComeBack * shift.spread / shift.size;
  const auto needed =
      static_cast<size_t>(std::clamp<double>(std::ceil(blur * blur), detect::kShortestLevel, 1e6));
  const auto first = std::ranges::lower_bound(points, span.last, {}, &Point::revision);
  for (size_t stay = 1; stay <= kLongestUnseenStay && stay + needed <= sides.after.size(); ++stay) {
    const std::span<const double> since = std::span(sides.after).subspan(stay, needed);
    if (!HasComeBack(before, after, since.front(), floors) ||
        !HasComeBack(before, after, statistics::Median(since), floors))
      continue;
    const auto back = first + static_cast<ptrdiff_t>(stay);
    return Evenly({(back - 1)->revision + 1, back->revision});
  }
  return std::nullopt;
}

std::optional<Shift> ExpectedShift(const ChangeScan& survey, const v1::Alert& alert,
                                   const v1::Movement& movement, RevisionSpan span) {
  const std::optional<uint32_t> series = survey.SeriesOf(movement);
  if (!series || !survey.FloorsOf(*series)) return std::nullopt;
  const std::span<const Point> points = survey.results().PointsOf(*series);
  if (points.empty()) return std::nullopt;
  const detect::Floors& floors = *survey.FloorsOf(*series);
  const std::vector<double> ends =
      detect::Scaled({{movement.before(), movement.after()}}, floors.noise);
  Shift shift{.series = *series,
              .worse = alert.kind() == v1::Alert::KIND_REGRESSION,
              .before = movement.before(),
              .after = movement.after(),
              .size = std::abs(ends[1] - ends[0]),
              .evidence = movement.evidence(),
              .place = Evenly(span)};
  if (const std::vector<double> before = ValuesAround(points, span).before; before.size() > 1)
    shift.spread = detect::Noise(detect::Scaled(before, floors.noise), 1e-4).spread();
  shift.undone = QuickReturn(shift, points, span, floors);
  return shift;
}

}  // namespace

std::optional<v1::Finding> PinnedFinding(const ChangeScan& survey, const Claims& claims,
                                         const v1::Alert& alert,
                                         std::span<const Group* const> groups, absl::Time now) {
  const v1::Finding& known = alert.finding();
  const std::optional<RevisionSpan> span = SpanOf(survey.timeline(), MeasuredRange(survey.timeline(), known));
  if (!span || span->first == 0) return std::nullopt;
  Group group{
      .place = Evenly(*span), .evidence = known.evidence(), .foreign = claims.SiblingsOf(alert)};
  const std::vector<v1::Platform>& platforms = survey.results().platforms();
  for (uint32_t at = 0; at < platforms.size(); ++at) {
    if (std::ranges::any_of(known.spared(), [&](const v1::Placement& one) {
          return one.machine() == platforms[at].machine() &&
                 one.configuration() == platforms[at].configuration();
        }))
      group.spared_platforms.insert(at);
  }
  const auto platform_of = [&](uint32_t series) {
    return survey.results().series()[series].platform;
  };

  std::map<uint32_t, Shift> shifts;
  for (const v1::Movement& movement : known.movements()) {
    if (const auto shift = ExpectedShift(survey, alert, movement, *span))
      shifts[shift->series] = *shift;
  }
  for (const Group* seen : groups) {
    const bool adopts = survey.IsStrong(*seen) && claims.OwnerOf(*seen)->id() == alert.id();
    group.evidence = std::max(group.evidence, seen->evidence);
    for (const Shift* shift : seen->members) {
      const auto own = shifts.find(shift->series);
      if (own != shifts.end()) {
        own->second.evidence = shift->evidence;
        if (shift->undone) own->second.undone = shift->undone;
      } else if (adopts && claims.OwnerOf(*shift) == nullptr &&
                 !group.spared_platforms.contains(platform_of(shift->series))) {
        shifts[shift->series] = *shift;
      }
    }
  }
  if (shifts.empty()) return std::nullopt;
  for (const auto& [series, shift] : shifts) {
    group.members.push_back(&shift);
    group.platforms.insert(platform_of(series));
  }
  group.sure_platforms = group.platforms;
  v1::Finding finding = FindingOf(survey, group, now);
  *finding.mutable_range() = known.range();
  *finding.mutable_widest() = known.widest();
  *finding.mutable_spared() = known.spared();
  finding.set_old(known.old());
  return finding;
}

}  // namespace perflab::analyzer
