#include "analyzer/alerts/survey.h"

#include "absl/hash/hash.h"
#include "analyzer/history/floors.h"
#include "common/config/settings.h"
#include "common/text/glob.h"

namespace perflab::analyzer {

void ShiftCache::MoveTo(const Results& results, const Line& line) {
  // A revision that is new to the results changes the version of every series that has it.
  if (std::ranges::mismatch(position_by_index_, line.position_by_index).in1 !=
      position_by_index_.end()) {
    entries_.clear();
  }
  position_by_index_ = line.position_by_index;
  entries_.resize(results.series().size());
}

const ShiftCache::Entry& ShiftCache::Of(const Results& results, const Line& line, uint32_t series,
                                        const detect::Floors& floors,
                                        std::span<const Span> accepted) {
  size_t fingerprint = absl::HashOf(results.series()[series].version, floors.relative,
                                    floors.absolute, floors.noise);
  for (const Span& span : accepted) fingerprint = absl::HashOf(fingerprint, span.first, span.last);
  Entry& entry = entries_[series];
  if (entry.fingerprint == fingerprint) return entry;
  const std::vector<Point> points = results.Along(line, series);
  const std::vector<detect::Step> steps = detect::FindSteps(ValuesOf(points), floors);
  return entry = {fingerprint, points.size(),
                  ShiftsOf(results, series, points, steps, floors, accepted)};
}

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

std::optional<Span> SpanOf(const Line& line, const v1::Range& range) {
  const std::optional<uint32_t> last = line.PositionOf(range.last());
  if (!last) return std::nullopt;
  const std::optional<uint32_t> base = line.PositionOf(range.base());
  return Span{base ? std::min(*base + 1, *last) : *last, *last};
}

const v1::Range& MeasuredRange(const Line& line, const v1::Finding& finding) {
  return line.PositionOf(finding.range().last()) || !finding.has_widest() ? finding.range()
                                                                          : finding.widest();
}

Survey::Survey(const Results& results, const Line& line, const v1::Tracked& tracked,
               std::span<const v1::Alert> alerts, ShiftCache& cache)
    : results_(results), line_(line), tracked_(tracked), floors_(results.series().size()) {
  std::map<uint32_t, std::vector<Span>> accepted = AcceptedOf(alerts);
  absl::flat_hash_map<uint32_t, detect::Floors> floors_by_subject;
  cache.MoveTo(results, line);
  size_t live = 0;
  size_t point_count = 0;
  for (uint32_t series = 0; series < floors_.size(); ++series) {
    const v1::Subject& subject = results.SubjectOf(series);
    if (!IsTracked(tracked, subject, results.PlatformOf(series).machine())) continue;
    const auto [known, is_new] = floors_by_subject.try_emplace(results.series()[series].subject);
    if (is_new) {
      known->second = analyzer::FloorsOf(
          config::RuleFor(tracked.config().settings().rules(), subject.benchmark()), subject);
    }
    const detect::Floors& floors = floors_[series].emplace(known->second);
    const ShiftCache::Entry& found =
        cache.Of(results, line, series, floors,
                 accepted.contains(series) ? accepted[series] : std::span<const Span>());
    live += found.points == 0 ? 0 : 1;
    point_count += found.points;
    shifts_.insert(shifts_.end(), found.shifts.begin(), found.shifts.end());
  }
  evidence_needed_ = EvidenceNeeded(live);
  groups_ = GroupShifts(results, shifts_, evidence_needed_, point_count);
}

std::map<uint32_t, std::vector<Span>> Survey::AcceptedOf(std::span<const v1::Alert> alerts) const {
  std::map<uint32_t, std::vector<Span>> accepted;
  for (const v1::Alert& alert : alerts) {
    const std::optional<Span> span = SpanOf(line_, MeasuredRange(line_, alert.finding()));
    if (alert.state() != v1::Alert::STATE_ACCEPTED || !span) continue;
    for (const v1::Movement& movement : alert.finding().movements()) {
      if (const auto series = SeriesOf(movement)) accepted[*series].push_back(*span);
    }
  }
  return accepted;
}

bool Survey::CanRerun(const Group& group) const {
  return std::ranges::any_of(group.members, [&](const Shift* shift) {
    const std::vector<Point> points = results_.Along(line_, shift->series);
    const auto next =
        std::ranges::lower_bound(points, shift->place.Likely().last, {}, &Point::revision);
    return next != points.end() && !results_.IsImported(*next);
  });
}

}  // namespace perflab::analyzer
