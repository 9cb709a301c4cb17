#include "analyzer/alerts/recovery.h"

#include <algorithm>
#include <array>

#include "analyzer/alerts/alert_coverage.h"
#include "analyzer/alerts/finding.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer {
namespace {

// Once true it stays true, whatever comes later.
bool HasComeBackAt(const ChangeScan& survey, const Shift& shift, std::span<const double> after) {
  const detect::Floors floors = survey.FloorsOf(shift.series).value_or(detect::Floors());
  return std::ranges::any_of(std::array<size_t, 3>{3, 10, kSidePoints}, [&](size_t count) {
    return HasComeBack(shift.before, shift.after,
                       statistics::Median(after.first(std::min(count, after.size()))), floors);
  });
}

// Where the most series came back, or the latest such place.
std::optional<RevisionSpan> FindFix(const std::map<uint32_t, Shift>& shifts) {
  std::vector<std::pair<Place, int>> fixes;
  for (const auto& [series, shift] : shifts) {
    if (!shift.undone) continue;
    const Place& undone = *shift.undone;
    const auto same = std::ranges::find_if(
        fixes, [&](const auto& fix) { return fix.first.Likely().Overlaps(undone.Likely()); });
    if (same == fixes.end()) {
      fixes.emplace_back(undone, 1);
    } else {
      same->first.Join(undone);
      ++same->second;
    }
  }
  if (fixes.empty()) return std::nullopt;
  const auto rank = [](const auto& fix) { return std::pair(fix.second, fix.first.Likely().last); };
  return std::ranges::max(fixes, {}, rank).first.Likely();
}

}  // namespace

std::set<uint32_t> NoteRecovery(const ChangeScan& survey, const std::map<uint32_t, Shift>& shifts,
                                v1::Finding& finding) {
  std::set<uint32_t> recovered;
  const std::optional<RevisionSpan> fix = FindFix(shifts);
  if (!fix) return recovered;
  size_t waiting = 0;
  size_t silent = 0;
  for (const auto& [series, shift] : shifts) {
    const std::span<const Point> points = survey.results().PointsOf(series);
    const std::vector<double> after = ValuesAround(points, *fix).after;
    if (shift.undone || (!after.empty() && HasComeBackAt(survey, shift, after))) {
      recovered.insert(series);
    } else if (after.empty()) {
      ++(points.back().revision + kLongestLag < survey.timeline().revisions.size() ? silent : waiting);
    }
  }
  finding.set_recovered(static_cast<uint32_t>(recovered.size()));
  if (recovered.size() + waiting + silent == shifts.size() && recovered.size() >= waiting)
    *finding.mutable_fix() = RangeOf(survey.timeline(), *fix);
  return recovered;
}

void KeepRecovery(const ChangeScan& survey, const v1::Finding& known, v1::Finding& finding) {
  std::map<std::optional<uint32_t>, bool> recovered;
  for (const v1::Movement& movement : known.movements())
    recovered[survey.SeriesOf(movement)] = movement.recovered();
  bool has_gained = false;
  for (v1::Movement& movement : *finding.mutable_movements()) {
    const auto found = recovered.find(survey.SeriesOf(movement));
    has_gained = has_gained || found == recovered.end();
    if (found == recovered.end() || !found->second || movement.recovered()) continue;
    movement.set_recovered(true);
    finding.set_recovered(finding.recovered() + 1);
  }
  if (known.has_fix() && !has_gained) *finding.mutable_fix() = known.fix();
}

v1::Finding SettledFinding(const ChangeScan& survey, const v1::Alert& alert) {
  const v1::Finding& known = alert.finding();
  const std::optional<RevisionSpan> fix = SpanOf(survey.timeline(), known.fix());
  // The fix of a pinned alert may be too quick for the detector to see.
  if (known.has_fix() && (survey.focus().kind != Focus::Kind::kLatest || IsPinned(alert)))
    return known;
  std::map<uint32_t, Shift> shifts;
  std::vector<std::optional<uint32_t>> series_of;
  for (const v1::Movement& movement : known.movements()) {
    const std::optional<uint32_t> series = series_of.emplace_back(survey.SeriesOf(movement));
    if (!series || !survey.FloorsOf(*series)) continue;
    if (fix && fix->last < SettledBefore(survey.results().PointsOf(*series))) return known;
    Shift& shift = shifts[*series] = {
        .series = *series, .before = movement.before(), .after = movement.after()};
    if (const Shift* back = survey.ComebackOf(alert, movement)) shift.undone = back->place;
  }
  // A fix that is not settled itself may yet turn out to be none.
  v1::Finding finding = known;
  finding.clear_fix();
  finding.clear_recovered();
  const std::set<uint32_t> recovered = NoteRecovery(survey, shifts, finding);
  if (shifts.empty() || (recovered.empty() && !known.has_fix())) return known;
  for (int at = 0; at < finding.movements_size(); ++at)
    finding.mutable_movements(at)->set_recovered(
        recovered.contains(series_of[at].value_or(UINT32_MAX)));
  return finding;
}

}  // namespace perflab::analyzer
