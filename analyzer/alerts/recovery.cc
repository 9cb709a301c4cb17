#include "analyzer/alerts/recovery.h"

#include <algorithm>
#include <array>

#include "analyzer/alerts/alert_coverage.h"
#include "analyzer/alerts/finding.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer {
namespace {

// Once true it stays true, whatever comes later.
bool HasComeBackAt(const ChangeScan& scan, const SeriesChange& change,
                   std::span<const double> after) {
  const detect::Floors floors = scan.FloorsOf(change.series).value_or(detect::Floors());
  return std::ranges::any_of(std::array<size_t, 3>{3, 10, kSidePoints}, [&](size_t count) {
    return HasComeBack(change.before, change.after,
                       statistics::Median(after.first(std::min(count, after.size()))), floors);
  });
}

// Where the most series came back, or the latest such span.
std::optional<RevisionSpan> FindFix(const std::map<uint32_t, SeriesChange>& changes) {
  struct Fix {
    ChangeLocation location;
    int series = 0;
  };
  std::vector<Fix> fixes;
  for (const auto& [series, change] : changes) {
    if (!change.undone) continue;
    const ChangeLocation& undone = *change.undone;
    const auto same = std::ranges::find_if(
        fixes, [&](const Fix& fix) { return fix.location.Likely().Overlaps(undone.Likely()); });
    if (same == fixes.end()) {
      fixes.push_back({undone, 1});
    } else {
      same->location.Join(undone);
      ++same->series;
    }
  }
  if (fixes.empty()) return std::nullopt;
  const auto rank = [](const Fix& fix) {
    return std::pair(fix.series, fix.location.Likely().last);
  };
  return std::ranges::max(fixes, {}, rank).location.Likely();
}

}  // namespace

std::set<uint32_t> NoteRecovery(const ChangeScan& scan,
                                const std::map<uint32_t, SeriesChange>& changes,
                                v1::Finding& finding) {
  std::set<uint32_t> recovered;
  const std::optional<RevisionSpan> fix = FindFix(changes);
  if (!fix) return recovered;
  size_t waiting = 0;
  size_t silent = 0;
  for (const auto& [series, change] : changes) {
    const std::span<const Point> points = scan.history().PointsOf(series);
    const std::vector<double> after = ValuesAround(points, *fix).after;
    if (change.undone || (!after.empty() && HasComeBackAt(scan, change, after))) {
      recovered.insert(series);
    } else if (after.empty()) {
      if (points.back().revision + kLongestLag < scan.timeline().revisions.size()) {
        ++silent;
      } else {
        ++waiting;
      }
    }
  }
  finding.set_recovered(static_cast<uint32_t>(recovered.size()));
  if (recovered.size() + waiting + silent == changes.size() && recovered.size() >= waiting)
    *finding.mutable_fix() = RangeOf(scan.timeline(), *fix);
  return recovered;
}

void KeepRecovery(const ChangeScan& scan, const v1::Finding& known, v1::Finding& finding) {
  std::map<std::optional<uint32_t>, bool> recovered;
  for (const v1::Movement& movement : known.movements())
    recovered[scan.SeriesOf(movement)] = movement.recovered();
  bool has_gained = false;
  for (v1::Movement& movement : *finding.mutable_movements()) {
    const auto found = recovered.find(scan.SeriesOf(movement));
    has_gained = has_gained || found == recovered.end();
    if (found == recovered.end() || !found->second || movement.recovered()) continue;
    movement.set_recovered(true);
    finding.set_recovered(finding.recovered() + 1);
  }
  if (known.has_fix() && !has_gained) *finding.mutable_fix() = known.fix();
}

v1::Finding SettledFinding(const ChangeScan& scan, const v1::Alert& alert) {
  const v1::Finding& known = alert.finding();
  const std::optional<RevisionSpan> fix = SpanOf(scan.timeline(), known.fix());
  // The fix of a confirmed alert may be too quick for the detector to see.
  if (known.has_fix() && (scan.focus().kind != ScanFocus::Kind::kLatest || IsConfirmed(alert)))
    return known;
  std::map<uint32_t, SeriesChange> changes;
  std::vector<std::optional<uint32_t>> series_of;
  for (const v1::Movement& movement : known.movements()) {
    const std::optional<uint32_t> series = series_of.emplace_back(scan.SeriesOf(movement));
    if (!series || !scan.FloorsOf(*series)) continue;
    if (fix && fix->last < SettledBefore(scan.history().PointsOf(*series))) return known;
    SeriesChange& change = changes[*series];
    change = {.series = *series, .before = movement.before(), .after = movement.after()};
    if (const SeriesChange* back = scan.RecoveryOf(alert, movement)) change.undone = back->location;
  }
  // A fix that is not settled itself may yet turn out to be none.
  v1::Finding finding = known;
  finding.clear_fix();
  finding.clear_recovered();
  const std::set<uint32_t> recovered = NoteRecovery(scan, changes, finding);
  if (changes.empty() || (recovered.empty() && !known.has_fix())) return known;
  for (int at = 0; at < finding.movements_size(); ++at)
    finding.mutable_movements(at)->set_recovered(
        recovered.contains(series_of[at].value_or(UINT32_MAX)));
  return finding;
}

}  // namespace perflab::analyzer
