#include "analyzer/alerts/finding.h"

#include <cmath>

#include "analyzer/alerts/alert_scope.h"
#include "analyzer/alerts/recovery.h"
#include "analyzer/detect/series_noise.h"
#include "analyzer/history/floors.h"
#include "analyzer/statistics/descriptive.h"
#include "common/protocol/time.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostMovements = 5000;
constexpr size_t kMovementBytes = size_t{2} << 20U;
constexpr double kStandardErrorsToMove = 3;
constexpr absl::Duration kOldAge = absl::Hours(14 * 24);

struct Tally {
  int moved = 0;
  int measured = 0;
};

class Describer {
 public:
  Describer(const ChangeScan& survey, const Group& group)
      : survey_(survey), results_(survey.results()), group_(group), span_(group.place.Likely()) {
    for (const Shift* shift : group.members) {
      if (!shifts_.try_emplace(shift->series, *shift).second) continue;
      ++TallyOf(shift->series).moved;
      ++TallyOf(shift->series).measured;
      // Series creep at their own pace, so their ranges add up.
      const RevisionSpan own = shift->place.Likely();
      if (shift->creep) span_ = {std::min(span_.first, own.first), std::max(span_.last, own.last)};
    }
    std::set<uint32_t> siblings;
    for (const Shift* shift : group.members)
      siblings.insert(results_.SiblingsOf(shift->series).begin(),
                      results_.SiblingsOf(shift->series).end());
    for (const uint32_t series : siblings) {
      if (shifts_.contains(series) || !survey.FloorsOf(series)) continue;
      if (group.foreign.contains(series) ||
          group.spared_platforms.contains(results_.series()[series].platform)) {
        ++TallyOf(series).measured;
      } else {
        LookAt(series);
      }
    }
  }

  v1::Finding Describe(absl::Time now) {
    v1::Finding finding;
    *finding.mutable_range() = RangeOf(span_);
    *finding.mutable_widest() = RangeOf(group_.first().creep ? span_ : group_.place.Possible());
    const Reach reach = SettleReach();
    finding.set_scope(ScopeOf(reach));
    for (const v1::Platform* platform : reach.unmeasured) {
      v1::Placement& placement = *finding.add_unmeasured();
      placement.set_machine(platform->machine());
      placement.set_configuration(platform->configuration());
    }
    finding.set_series(static_cast<uint32_t>(shifts_.size()));
    finding.set_evidence(group_.evidence);
    finding.set_evidence_needed(survey_.evidence_needed());
    finding.set_creep(group_.first().creep);
    finding.set_old(IsOld(now));
    const std::set<uint32_t> recovered = NoteRecovery(survey_, shifts_, finding);
    std::vector<const Shift*> largest;
    largest.reserve(shifts_.size());
    for (const auto& [series, shift] : shifts_) largest.push_back(&shift);
    std::ranges::stable_sort(largest, std::greater<>(), &Shift::size);
    size_t bytes = 0;
    for (size_t at = 0; at < std::min(largest.size(), kMostMovements) && bytes < kMovementBytes;
         ++at) {
      v1::Movement& movement = *finding.add_movements() = MovementOf(*largest[at]);
      movement.set_recovered(recovered.contains(largest[at]->series));
      bytes += movement.ByteSizeLong();
    }
    return finding;
  }

 private:
  Tally& TallyOf(uint32_t series) { return tallies_[results_.series()[series].platform]; }
  std::span<const Point> PointsOf(uint32_t series) const { return results_.PointsOf(series); }

  v1::Range RangeOf(RevisionSpan span) const { return analyzer::RangeOf(survey_.timeline(), span); }

  v1::Movement MovementOf(const Shift& shift) const {
    v1::Movement movement;
    *movement.mutable_subject() = results_.SubjectOf(shift.series);
    movement.set_machine(results_.PlatformOf(shift.series).machine());
    movement.set_configuration(results_.PlatformOf(shift.series).configuration());
    movement.set_before(shift.before);
    movement.set_after(shift.after);
    movement.set_evidence(shift.evidence);
    movement.set_spread(shift.spread);
    return movement;
  }

  // Knowing where to look takes far less evidence than finding the place.
  void LookAt(uint32_t series) {
    const std::span<const Point> points = PointsOf(series);
    const BeforeAndAfter sides = ValuesAround(points, span_);
    if (sides.before.empty() || points.back().revision + kLongestLag < span_.first) return;
    Tally& tally = TallyOf(series);
    if (sides.after.empty()) return;
    const auto next = std::ranges::lower_bound(points, span_.last, {}, &Point::revision);
    const auto last = std::ranges::lower_bound(points, span_.first, {}, &Point::revision) - 1;
    if (!results_.Annotation(*last, *next).empty()) return;
    ++tally.measured;
    const detect::Floors& floors = *survey_.FloorsOf(series);
    // Farther points may belong to another change.
    const auto near = [](std::span<const double> side, bool front) {
      const size_t count = std::min<size_t>(side.size(), 2 * detect::kShortestLevel);
      return statistics::Median(front ? side.first(count) : side.last(count));
    };
    Shift shift{series, group_.first().worse};
    shift.before = near(sides.before, false);
    shift.after = near(sides.after, true);
    if (sides.before.size() < detect::kShortestLevel ||
        !floors.ArePassedBy(shift.before, shift.after) ||
        !floors.ArePassedBy(last->value, next->value) ||
        IsWorse(results_.SubjectOf(series), shift.before, shift.after) != shift.worse)
      return;
    const std::vector<double> ends = detect::Scaled({{shift.before, shift.after}}, floors.noise);
    shift.size = std::abs(ends[1] - ends[0]);
    shift.spread = detect::Noise(detect::Scaled(sides.before, floors.noise), 1e-4).spread();
    const auto errors =
        static_cast<double>(std::min<size_t>(sides.after.size(), detect::kShortestLevel));
    if (shift.size * std::sqrt(errors) < kStandardErrorsToMove * shift.spread) return;
    ++tally.moved;
    shifts_[series] = shift;
  }

  // Among many benchmarks, a few will have moved by chance on a platform that the change spared.
  Reach SettleReach() {
    const auto is_hit = [&](uint32_t platform) {
      const Tally& tally = tallies_[platform];
      return group_.sure_platforms.contains(platform) ||
             (tally.moved > 0 && 3 * tally.moved >= tally.measured);
    };
    const bool any_hit = std::ranges::any_of(group_.platforms, is_hit);
    Reach reach;
    std::set<uint32_t> hit;
    for (const auto& [platform, tally] : tallies_) {
      const bool moved = any_hit ? is_hit(platform) : tally.moved > 0;
      if (moved) hit.insert(platform);
      (moved ? reach.moved : (tally.measured > 0 ? reach.unmoved : reach.unmeasured))
          .push_back(&results_.platforms()[platform]);
    }
    std::erase_if(shifts_, [&](const auto& entry) {
      return !hit.contains(results_.series()[entry.first].platform);
    });
    return reach;
  }

  bool IsOld(absl::Time now) const {
    const v1::Revision& last = survey_.timeline().revisions[span_.last];
    return (!last.has_date() || results::FromProto(last.date()) < now - kOldAge) &&
           std::ranges::all_of(group_.members, [&](const Shift* shift) {
             const std::span<const Point> points = PointsOf(shift->series);
             const auto next = std::ranges::lower_bound(points, span_.first, {}, &Point::revision);
             return next == points.end() || results_.IsImported(*next);
           });
  }

  const ChangeScan& survey_;
  const BranchHistory& results_;
  const Group& group_;
  RevisionSpan span_;
  std::map<uint32_t, Shift> shifts_;   // By series.
  std::map<uint32_t, Tally> tallies_;  // By platform.
};

}  // namespace

v1::Finding FindingOf(const ChangeScan& survey, const Group& group, absl::Time now) {
  return Describer(survey, group).Describe(now);
}

BeforeAndAfter ValuesAround(std::span<const Point> points, RevisionSpan span) {
  const auto index = [&](uint32_t position) -> size_t {
    return std::ranges::lower_bound(points, position, {}, &Point::revision) - points.begin();
  };
  const std::span<const Point> before = points.first(index(span.first));
  const std::span<const Point> after = points.subspan(index(span.last));
  return {ValuesOf(before.last(std::min(kSidePoints, before.size()))),
          ValuesOf(after.first(std::min(kSidePoints, after.size())))};
}

}  // namespace perflab::analyzer
