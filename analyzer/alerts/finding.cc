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

class FindingBuilder {
 public:
  FindingBuilder(const ChangeScan& scan, const ChangeGroup& group)
      : scan_(scan), history_(scan.history()), group_(group), span_(group.location.Likely()) {
    for (const SeriesChange* change : group.members) {
      if (!changes_.try_emplace(change->series, *change).second) continue;
      ++TallyOf(change->series).moved;
      ++TallyOf(change->series).measured;
      // Series creep at their own pace, so their ranges add up.
      const RevisionSpan own = change->location.Likely();
      if (change->creep) span_ = {std::min(span_.first, own.first), std::max(span_.last, own.last)};
    }
    std::set<uint32_t> siblings;
    for (const SeriesChange* change : group.members)
      siblings.insert(history_.SiblingsOf(change->series).begin(),
                      history_.SiblingsOf(change->series).end());
    for (const uint32_t series : siblings) {
      if (changes_.contains(series) || !scan.FloorsOf(series)) continue;
      if (group.foreign_series.contains(series) ||
          group.spared_platforms.contains(history_.series()[series].platform)) {
        ++TallyOf(series).measured;
      } else {
        TestForChange(series);
      }
    }
  }

  v1::Finding Build(absl::Time now) {
    v1::Finding finding;
    *finding.mutable_range() = RangeOf(span_);
    *finding.mutable_widest() = RangeOf(group_.first().creep ? span_ : group_.location.Possible());
    const AlertPlatforms platforms = ClassifyPlatforms();
    finding.set_scope(ScopeOf(platforms));
    for (const v1::Platform* platform : platforms.unmeasured) {
      v1::Placement& placement = *finding.add_unmeasured();
      placement.set_machine(platform->machine());
      placement.set_configuration(platform->configuration());
    }
    finding.set_series(static_cast<uint32_t>(changes_.size()));
    finding.set_evidence(group_.evidence);
    finding.set_evidence_needed(scan_.evidence_needed());
    finding.set_creep(group_.first().creep);
    finding.set_old(IsOld(now));
    const std::set<uint32_t> recovered = NoteRecovery(scan_, changes_, finding);
    std::vector<const SeriesChange*> largest;
    largest.reserve(changes_.size());
    for (const auto& [series, change] : changes_) largest.push_back(&change);
    std::ranges::stable_sort(largest, std::greater<>(), &SeriesChange::size);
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
  Tally& TallyOf(uint32_t series) { return tallies_[history_.series()[series].platform]; }
  std::span<const Point> PointsOf(uint32_t series) const { return history_.PointsOf(series); }

  v1::Range RangeOf(RevisionSpan span) const { return analyzer::RangeOf(scan_.timeline(), span); }

  v1::Movement MovementOf(const SeriesChange& change) const {
    v1::Movement movement;
    *movement.mutable_subject() = history_.SubjectOf(change.series);
    movement.set_machine(history_.PlatformOf(change.series).machine());
    movement.set_configuration(history_.PlatformOf(change.series).configuration());
    movement.set_before(change.before);
    movement.set_after(change.after);
    movement.set_evidence(change.evidence);
    movement.set_spread(change.spread);
    return movement;
  }

  // Tests a series for a change at the group's location, which takes far less evidence than a
  // search.
  void TestForChange(uint32_t series) {
    const std::span<const Point> points = PointsOf(series);
    const BeforeAndAfter sides = ValuesAround(points, span_);
    if (sides.before.empty() || points.back().revision + kLongestLag < span_.first) return;
    Tally& tally = TallyOf(series);
    if (sides.after.empty()) return;
    const auto next = std::ranges::lower_bound(points, span_.last, {}, &Point::revision);
    const auto last = std::ranges::lower_bound(points, span_.first, {}, &Point::revision) - 1;
    if (!history_.Annotation(*last, *next).empty()) return;
    ++tally.measured;
    const detect::Floors& floors = *scan_.FloorsOf(series);
    // Farther points may belong to another change.
    const auto nearest = [](const std::vector<double>& side) {
      return std::min<size_t>(side.size(), 2 * detect::kShortestLevel);
    };
    SeriesChange change{series, group_.first().worse};
    change.before = statistics::Median(std::span(sides.before).last(nearest(sides.before)));
    change.after = statistics::Median(std::span(sides.after).first(nearest(sides.after)));
    if (sides.before.size() < detect::kShortestLevel ||
        !floors.ArePassedBy(change.before, change.after) ||
        !floors.ArePassedBy(last->value, next->value) ||
        IsWorse(history_.SubjectOf(series), change.before, change.after) != change.worse)
      return;
    change.size = detect::ScaledDistance(change.before, change.after, floors.noise);
    change.spread = detect::ScaledSpread(sides.before, floors.noise);
    // A z-test, in which only the first few points after the change count.
    const auto count =
        static_cast<double>(std::min<size_t>(sides.after.size(), detect::kShortestLevel));
    if (change.size * std::sqrt(count) < kStandardErrorsToMove * change.spread) return;
    ++tally.moved;
    changes_[series] = change;
  }

  // Also drops the changes on platforms that did not move. Among many benchmarks, a few will have
  // moved by chance there.
  AlertPlatforms ClassifyPlatforms() {
    const auto is_hit = [&](uint32_t platform) {
      const Tally& tally = tallies_[platform];
      return group_.sure_platforms.contains(platform) ||
             (tally.moved > 0 && 3 * tally.moved >= tally.measured);
    };
    const bool any_hit = std::ranges::any_of(group_.platforms, is_hit);
    AlertPlatforms platforms;
    std::set<uint32_t> hit;
    for (const auto& [platform, tally] : tallies_) {
      const bool moved = any_hit ? is_hit(platform) : tally.moved > 0;
      const v1::Platform* described = &history_.platforms()[platform];
      if (moved) {
        hit.insert(platform);
        platforms.moved.push_back(described);
      } else if (tally.measured > 0) {
        platforms.unmoved.push_back(described);
      } else {
        platforms.unmeasured.push_back(described);
      }
    }
    std::erase_if(changes_, [&](const auto& entry) {
      return !hit.contains(history_.series()[entry.first].platform);
    });
    return platforms;
  }

  bool IsOld(absl::Time now) const {
    const v1::Revision& last = scan_.timeline().revisions[span_.last];
    return (!last.has_date() || protocol::FromProto(last.date()) < now - kOldAge) &&
           std::ranges::all_of(group_.members, [&](const SeriesChange* change) {
             const std::span<const Point> points = PointsOf(change->series);
             const auto next = std::ranges::lower_bound(points, span_.first, {}, &Point::revision);
             return next == points.end() || history_.IsImported(*next);
           });
  }

  const ChangeScan& scan_;
  const BranchHistory& history_;
  const ChangeGroup& group_;
  RevisionSpan span_;
  std::map<uint32_t, SeriesChange> changes_;  // By series.
  std::map<uint32_t, Tally> tallies_;         // By platform.
};

}  // namespace

v1::Finding FindingOf(const ChangeScan& scan, const ChangeGroup& group, absl::Time now) {
  return FindingBuilder(scan, group).Build(now);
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
