#include "analyzer/alerts/recovery.h"

#include <algorithm>
#include <array>

#include "analyzer/alerts/finding.h"
#include "analyzer/statistics/describe.h"

namespace perflab::analyzer {
namespace {

// Once true it stays true, whatever comes later.
bool HasComeBackAt(const Survey& survey, const Shift& shift, std::span<const double> after) {
  const detect::Floors floors = survey.FloorsOf(shift.series).value_or(detect::Floors());
  return std::ranges::any_of(std::array<size_t, 3>{3, 10, kSidePoints}, [&](size_t count) {
    return HasComeBack(shift.before, shift.after,
                       statistics::Median(after.first(std::min(count, after.size()))), floors);
  });
}

// Where the most series came back, or the latest such place.
std::optional<Span> FindFix(const std::map<uint32_t, Shift>& shifts) {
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

std::set<uint32_t> NoteRecovery(const Survey& survey, const std::map<uint32_t, Shift>& shifts,
                                size_t earlier, v1::Finding& finding) {
  std::set<uint32_t> recovered;
  const std::optional<Span> fix = FindFix(shifts);
  if (!fix) return recovered;
  size_t waiting = 0;
  size_t silent = 0;
  for (const auto& [series, shift] : shifts) {
    const std::span<const Point> points = survey.results().PointsOf(series);
    const std::vector<double> after = SidesOf(points, *fix).after;
    if (shift.undone || (!after.empty() && HasComeBackAt(survey, shift, after))) {
      recovered.insert(series);
    } else if (after.empty()) {
      ++(points.back().revision + kLongestLag < survey.line().revisions.size() ? silent : waiting);
    }
  }
  finding.set_recovered(static_cast<uint32_t>(earlier + recovered.size()));
  if (recovered.size() + waiting + silent == shifts.size() && finding.recovered() >= waiting)
    *finding.mutable_fix() = RangeOf(survey.line(), *fix);
  return recovered;
}

v1::Finding SettledFinding(const Survey& survey, const v1::Alert& alert) {
  v1::Finding finding = alert.finding();
  if (finding.has_fix()) return finding;
  std::map<uint32_t, Shift> shifts;
  std::map<uint32_t, v1::Movement*> movements;
  size_t earlier = 0;
  for (v1::Movement& movement : *finding.mutable_movements()) {
    earlier += movement.recovered() ? 1 : 0;
    const std::optional<uint32_t> series = survey.SeriesOf(movement);
    if (movement.recovered() || !series || !survey.FloorsOf(*series)) continue;
    Shift& shift = shifts[*series] = {
        .series = *series, .before = movement.before(), .after = movement.after()};
    if (const Shift* back = survey.ComebackOf(alert, movement)) shift.undone = back->place;
    movements[*series] = &movement;
  }
  for (const uint32_t series : NoteRecovery(survey, shifts, earlier, finding))
    movements[series]->set_recovered(true);
  return finding;
}

}  // namespace perflab::analyzer
