#include "analyzer/alerts/change_scan.h"

#include "absl/hash/hash.h"
#include "analyzer/alerts/alert_coverage.h"
#include "analyzer/history/floors.h"
#include "common/system/parallel.h"
#include "common/text/glob.h"
#include "config/settings.h"

namespace perflab::analyzer {

namespace {

// A fit takes tens of microseconds.
constexpr size_t kLeastFitsForThread = 200;
// Enough of an alert's series to tell whether it has settled.
constexpr int kSeriesAskedIfSettled = 200;

}  // namespace

bool TracksMetric(const v1::Settings& settings, absl::string_view metric) {
  const auto names_metric = [&](const std::string& glob) {
    return text::GlobMatches(glob, metric);
  };
  return settings.metrics().empty() || std::ranges::any_of(settings.metrics(), names_metric);
}

bool IsTracked(const v1::Tracked& tracked, const v1::Subject& subject, const std::string& machine) {
  const auto mutes = [&](const v1::Mute& mute) {
    return text::GlobMatches(mute.benchmarks(), subject.benchmark()) &&
           (mute.machines().empty() || text::GlobMatches(mute.machines(), machine));
  };
  return subject.direction() != v1::DIRECTION_UNSPECIFIED &&
         TracksMetric(tracked.config().settings(), subject.metric()) &&
         std::ranges::none_of(tracked.mutes(), mutes);
}

std::optional<RevisionSpan> SpanOf(const Timeline& timeline, const v1::Range& range) {
  const std::optional<uint32_t> last = timeline.PositionOf(range.last());
  if (!last) return std::nullopt;
  const std::optional<uint32_t> base = timeline.PositionOf(range.base());
  return RevisionSpan{base ? std::min(*base + 1, *last) : *last, *last};
}

v1::Range RangeOf(const Timeline& timeline, RevisionSpan span) {
  v1::Range range;
  range.set_base(timeline.revisions[span.first - 1].id());
  range.set_first(timeline.revisions[span.first].id());
  range.set_last(timeline.revisions[span.last].id());
  return range;
}

const v1::Range& MeasuredRange(const Timeline& timeline, const v1::Finding& finding) {
  const bool is_measured = timeline.PositionOf(finding.range().last()).has_value();
  return is_measured || !finding.has_widest() ? finding.range() : finding.widest();
}

std::optional<RevisionSpan> MeasuredSpan(const Timeline& timeline, const v1::Finding& finding) {
  return SpanOf(timeline, MeasuredRange(timeline, finding));
}

ChangeScan::ChangeScan(const BranchHistory& history, const ScanFocus& focus,
                       const v1::Tracked& tracked, std::span<const v1::Alert> alerts,
                       SeriesChangeCache& cache)
    : history_(history), focus_(focus), tracked_(tracked), floors_(history.series().size()) {
  SetFloors();
  Refit(alerts, cache);
  size_t live = 0;
  size_t point_count = 0;
  for (uint32_t series = 0; series < floors_.size(); ++series) {
    if (!floors_[series]) continue;
    ++live;
    point_count += history.PointsOf(series).size();
    changes_.insert(changes_.end(), cache[series].changes.begin(), cache[series].changes.end());
  }
  for (const v1::Alert& alert : alerts) MarkRecoveries(alert);
  evidence_needed_ = EvidenceNeeded(live);
  groups_ = GroupChanges(history, changes_, evidence_needed_, point_count);
}

void ChangeScan::SetFloors() {
  absl::flat_hash_map<uint32_t, detect::Floors> by_subject;
  for (uint32_t series = 0; series < floors_.size(); ++series) {
    const v1::Subject& subject = history_.SubjectOf(series);
    if (!IsTracked(tracked_, subject, history_.PlatformOf(series).machine())) continue;
    const auto [known, is_new] = by_subject.try_emplace(history_.series()[series].subject);
    if (is_new) {
      known->second = analyzer::FloorsOf(
          config::RuleFor(tracked_.config().settings().rules(), subject.benchmark()), subject);
    }
    floors_[series] = known->second;
  }
}

void ChangeScan::Refit(std::span<const v1::Alert> alerts, SeriesChangeCache& cache) const {
  const std::map<uint32_t, std::vector<RevisionSpan>> accepted = AcceptedOf(alerts);
  const auto accepted_of = [&](uint32_t series) {
    return accepted.contains(series) ? accepted.at(series) : std::span<const RevisionSpan>();
  };
  cache.resize(floors_.size());
  std::vector<std::pair<uint32_t, detect::Floors>> stale;
  for (uint32_t series = 0; series < floors_.size(); ++series) {
    const std::optional<detect::Floors>& floors = floors_[series];
    if (!floors) continue;
    size_t fingerprint = absl::HashOf(history_.series()[series].version, floors->relative,
                                      floors->absolute, floors->noise);
    for (const RevisionSpan& span : accepted_of(series))
      fingerprint = absl::HashOf(fingerprint, span.first, span.last);
    if (cache[series].fingerprint == fingerprint) continue;
    cache[series].fingerprint = fingerprint;
    stale.emplace_back(series, *floors);
  }
  system::ParallelFor(stale.size(), stale.size() / kLeastFitsForThread, [&](size_t at) {
    const auto& [series, floors] = stale[at];
    const std::span<const Point> points = history_.PointsOf(series);
    cache[series].changes =
        ChangesInSeries(history_, series, points, detect::FindSteps(ValuesOf(points), floors),
                        floors, accepted_of(series));
  });
}

bool ChangeScan::IsInFocus(const ChangeGroup& group) const {
  const RevisionSpan likely = group.location.Likely();
  if (focus_.kind == ScanFocus::Kind::kSlowCreep) return group.first().creep;
  if (focus_.kind == ScanFocus::Kind::kSegment) return likely.Overlaps(focus_.segment);
  return std::ranges::any_of(group.members, [&](const SeriesChange* change) {
    return likely.last >= SettledBefore(history_.PointsOf(change->series));
  });
}

bool ChangeScan::IsSettled(const v1::Alert& alert) const {
  const v1::Finding& finding = alert.finding();
  const std::optional<RevisionSpan> span = MeasuredSpan(timeline(), finding);
  if (focus_.kind == ScanFocus::Kind::kSlowCreep) return true;
  if (focus_.kind == ScanFocus::Kind::kSegment) {
    return !span || finding.creep() || !span->Overlaps(focus_.segment) ||
           (IsConfirmed(alert) && MayMissRecovery(finding));
  }
  bool has_series = false;
  for (int at = 0; span && at < std::min(finding.movements_size(), kSeriesAskedIfSettled); ++at) {
    const std::optional<uint32_t> series = SeriesOf(finding.movements(at));
    if (!series) continue;
    has_series = true;
    const std::span<const Point> points = history_.PointsOf(*series);
    const bool lacks_start = points.size() == kWindowPoints && points[0].revision >= span->first;
    if (finding.creep() ? lacks_start : span->last < SettledBefore(points)) return true;
  }
  // Series that ended long ago have no windows.
  return span && !has_series && span->last + kUnsettledPoints < timeline().revisions.size();
}

bool ChangeScan::MayMissRecovery(const v1::Finding& finding) const {
  const std::optional<RevisionSpan> fix = SpanOf(timeline(), finding.fix());
  return focus_.kind == ScanFocus::Kind::kSegment && finding.recovered() > 0 &&
         !(fix && fix->last <= focus_.segment.last);
}

const SeriesChange* ChangeScan::RecoveryOf(const v1::Alert& alert,
                                           const v1::Movement& movement) const {
  const std::optional<uint32_t> series = SeriesOf(movement);
  const std::optional<RevisionSpan> span = MeasuredSpan(timeline(), alert.finding());
  if (!series || !span || !floors_[*series]) return nullptr;
  const std::optional<RevisionSpan> fix = SpanOf(timeline(), alert.finding().fix());
  for (const SeriesChange& change :
       std::ranges::equal_range(changes_, *series, {}, &SeriesChange::series)) {
    const bool is_opposite = change.worse != (alert.kind() == v1::Alert::KIND_REGRESSION);
    if (change.too_recent || !is_opposite || change.location.Likely().last <= span->last) continue;
    if (fix && !fix->Overlaps(change.location.extent())) continue;
    if (HasComeBack(movement.before(), movement.after(), change.after, *floors_[*series]))
      return &change;
  }
  return nullptr;
}

// The step that such a change takes back may be older than these points.
void ChangeScan::MarkRecoveries(const v1::Alert& alert) {
  const bool was_real = alert.state() != v1::Alert::STATE_ACCEPTED &&
                        alert.state() != v1::Alert::STATE_WITHDRAWN &&
                        alert.confirmation() != v1::CONFIRMATION_REFUTED;
  if (!was_real || !IsSettled(alert)) return;
  for (const v1::Movement& movement : alert.finding().movements()) {
    const SeriesChange* back = RecoveryOf(alert, movement);
    if (back == nullptr) continue;
    const std::optional<detect::Floors>& floors = floors_[back->series];
    changes_[back - changes_.data()].undoes |=
        floors && !floors->ArePassedBy(movement.before(), back->after);
  }
}

std::map<uint32_t, std::vector<RevisionSpan>> ChangeScan::AcceptedOf(
    std::span<const v1::Alert> alerts) const {
  std::map<uint32_t, std::vector<RevisionSpan>> accepted;
  for (const v1::Alert& alert : alerts) {
    const std::optional<RevisionSpan> span = MeasuredSpan(timeline(), alert.finding());
    if (alert.state() != v1::Alert::STATE_ACCEPTED || !span) continue;
    for (const v1::Movement& movement : alert.finding().movements()) {
      if (const auto series = SeriesOf(movement)) accepted[*series].push_back(*span);
    }
  }
  return accepted;
}

bool ChangeScan::CanRerun(const ChangeGroup& group) const {
  return std::ranges::any_of(group.members, [&](const SeriesChange* change) {
    const std::span<const Point> points = history_.PointsOf(change->series);
    const auto next =
        std::ranges::lower_bound(points, change->location.Likely().last, {}, &Point::revision);
    return next != points.end() && !history_.IsImported(*next);
  });
}

}  // namespace perflab::analyzer
