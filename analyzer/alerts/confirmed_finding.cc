#include "analyzer/alerts/confirmed_finding.h"

#include <cmath>
#include <map>

#include "analyzer/alerts/finding.h"
#include "analyzer/detect/series_noise.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer {
namespace {

// The detector sees a longer excursion by itself, and its end too.
constexpr size_t kLongestUnseenExcursion = 6;
// Half the change must be this many standard errors before a series counts as back.
constexpr double kErrorsToComeBack = 3;

// Where the series came back, if it did so before the detector could see it move.
std::optional<ChangeLocation> QuickReturn(const SeriesChange& change, std::span<const Point> points,
                                          RevisionSpan span, const detect::Floors& floors) {
  const BeforeAndAfter sides = ValuesAround(points, span);
  if (sides.before.empty() || change.size <= 0) return std::nullopt;
  const double before = statistics::Median(sides.before);
  const double after = change.before == 0 ? change.after : before * change.after / change.before;
  // A median's standard error falls with the square root of its points.
  const double root_of_needed = 2 * kErrorsToComeBack * change.spread / change.size;
  const auto needed = static_cast<size_t>(
      std::clamp<double>(std::ceil(root_of_needed * root_of_needed), detect::kShortestLevel, 1e6));
  const auto first = std::ranges::lower_bound(points, span.last, {}, &Point::revision);
  for (size_t length = 1;
       length <= kLongestUnseenExcursion && length + needed <= sides.after.size(); ++length) {
    const std::span<const double> since = std::span(sides.after).subspan(length, needed);
    if (!HasComeBack(before, after, since.front(), floors) ||
        !HasComeBack(before, after, statistics::Median(since), floors))
      continue;
    const auto back = first + static_cast<ptrdiff_t>(length);
    return ChangeLocation::Uniform({(back - 1)->revision + 1, back->revision});
  }
  return std::nullopt;
}

std::optional<SeriesChange> ExpectedChange(const ChangeScan& scan, const v1::Alert& alert,
                                           const v1::Movement& movement, RevisionSpan span) {
  const std::optional<uint32_t> series = scan.SeriesOf(movement);
  if (!series || !scan.FloorsOf(*series)) return std::nullopt;
  const std::span<const Point> points = scan.history().PointsOf(*series);
  if (points.empty()) return std::nullopt;
  const detect::Floors& floors = *scan.FloorsOf(*series);
  SeriesChange change{
      .series = *series,
      .worse = alert.kind() == v1::Alert::KIND_REGRESSION,
      .before = movement.before(),
      .after = movement.after(),
      .size = detect::ScaledDistance(movement.before(), movement.after(), floors.noise),
      .evidence = movement.evidence(),
      .location = ChangeLocation::Uniform(span)};
  if (const std::vector<double> before = ValuesAround(points, span).before; before.size() > 1)
    change.spread = detect::ScaledSpread(before, floors.noise);
  change.undone = QuickReturn(change, points, span, floors);
  return change;
}

}  // namespace

std::optional<v1::Finding> ConfirmedFinding(const ChangeScan& scan, const AlertCoverage& coverage,
                                            const v1::Alert& alert,
                                            std::span<const ChangeGroup* const> groups,
                                            absl::Time now) {
  const v1::Finding& known = alert.finding();
  const std::optional<RevisionSpan> span = MeasuredSpan(scan.timeline(), known);
  if (!span || span->first == 0) return std::nullopt;
  ChangeGroup group{.location = ChangeLocation::Uniform(*span),
                    .evidence = known.evidence(),
                    .foreign_series = coverage.SiblingsOf(alert)};
  const std::vector<v1::Platform>& platforms = scan.history().platforms();
  for (uint32_t at = 0; at < platforms.size(); ++at) {
    if (std::ranges::any_of(known.spared(), [&](const v1::Placement& one) {
          return one.machine() == platforms[at].machine() &&
                 one.configuration() == platforms[at].configuration();
        }))
      group.spared_platforms.insert(at);
  }
  const auto platform_of = [&](uint32_t series) {
    return scan.history().series()[series].platform;
  };

  std::map<uint32_t, SeriesChange> changes;
  for (const v1::Movement& movement : known.movements()) {
    if (const auto change = ExpectedChange(scan, alert, movement, *span))
      changes[change->series] = *change;
  }
  for (const ChangeGroup* seen : groups) {
    const bool adopts = scan.IsStrong(*seen) && coverage.OwnerOf(*seen)->id() == alert.id();
    group.evidence = std::max(group.evidence, seen->evidence);
    for (const SeriesChange* change : seen->members) {
      const auto own = changes.find(change->series);
      if (own != changes.end()) {
        own->second.evidence = change->evidence;
        if (change->undone) own->second.undone = change->undone;
      } else if (adopts && coverage.OwnerOf(*change) == nullptr &&
                 !group.spared_platforms.contains(platform_of(change->series))) {
        changes[change->series] = *change;
      }
    }
  }
  if (changes.empty()) return std::nullopt;
  for (const auto& [series, change] : changes) {
    group.members.push_back(&change);
    group.platforms.insert(platform_of(series));
  }
  group.sure_platforms = group.platforms;
  v1::Finding finding = FindingOf(scan, group, now);
  *finding.mutable_range() = known.range();
  *finding.mutable_widest() = known.widest();
  *finding.mutable_spared() = known.spared();
  finding.set_old(known.old());
  return finding;
}

}  // namespace perflab::analyzer
