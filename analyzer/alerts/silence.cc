#include "analyzer/alerts/silence.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "analyzer/alerts/change_scan.h"
#include "analyzer/matrix/row_scope.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kUsualAllowedSilence = absl::Hours(24);
constexpr size_t kFewestMissed = 3;
constexpr size_t kUsualGapsMissed = 4;
// By then a benchmark was plainly removed.
constexpr size_t kMostMissed = 100;

v1::Health::Silence SilenceOf(const std::string& key, const std::string& text) {
  v1::Health::Silence silence;
  silence.set_key(key);
  silence.set_text(text);
  return silence;
}

// It had `reports` in `chances`, up to its last, and has had none in `missed` since.
bool IsOverdue(size_t reports, size_t chances, size_t missed) {
  return missed >= kFewestMissed &&
         (missed - kFewestMissed) * reports >= kUsualGapsMissed * (chances - reports);
}

}  // namespace

absl::Duration AllowedSilenceOf(const v1::Tracked& tracked) {
  return protocol::DurationOr(tracked.config().settings().silence(), kUsualAllowedSilence);
}

Silences SilentWatches(const v1::Tracked& tracked, absl::Time now) {
  Silences silences;
  for (const v1::Branch& branch : tracked.branches()) {
    if (!branch.problem().empty()) {
      silences.push_back(SilenceOf(
          "watch " + branch.name(),
          absl::StrCat("the watch of ", branch.name(), " does not work: ", branch.problem())));
    }
    for (const auto& [name, lane] : std::map(branch.lanes().begin(), branch.lanes().end())) {
      if (!lane.has_behind_since() ||
          protocol::FromProto(lane.behind_since()) + AllowedSilenceOf(tracked) > now)
        continue;
      silences.push_back(
          SilenceOf(absl::StrCat("lane ", branch.name(), " ", name),
                    absl::StrCat(name, " has not taken a commit of ", branch.name(), " for over ",
                                 absl::FormatDuration(AllowedSilenceOf(tracked)),
                                 "; see `perflab machines`")));
    }
  }
  return silences;
}

Silences SilentSeries(const BranchHistory& history, const std::string& branch,
                      const v1::Tracked& tracked, absl::Time now) {
  const Timeline& timeline = history.timeline();
  std::vector<uint32_t> wanted;
  std::set<uint32_t> platforms;
  for (uint32_t series = 0; series < history.series().size(); ++series) {
    if (!IsTracked(tracked, history.SubjectOf(series), history.PlatformOf(series).machine()))
      continue;
    wanted.push_back(series);
    platforms.insert(history.series()[series].platform);
  }
  const auto since = [&](uint32_t position) {
    return absl::StrCat(" since ", model::ShortId(timeline.revisions[position].id()),
                        branch.empty() ? "" : " of ", branch);
  };
  Silences silences;
  for (const uint32_t platform : platforms) {
    const std::vector<uint32_t>& own = history.ReportsOf(platform);
    const size_t missed = own.empty() ? 0 : timeline.revisions.size() - 1 - own.back();
    if (missed == 0 || !IsOverdue(own.size(), own.back() + 1 - own.front(), missed) ||
        protocol::FromProto(timeline.revisions[own.back() + 1].date()) + AllowedSilenceOf(tracked) >
            now)
      continue;
    const std::string name = DisplayNameOf(history.platforms()[platform]);
    silences.push_back(
        SilenceOf(absl::StrCat("platform ", branch, " ", name),
                  absl::StrCat(name, " has reported nothing", since(own.back()), ", ",
                               output::CountText(missed, "revision"), " ago")));
  }
  std::map<std::string, std::map<uint32_t, uint32_t>> last_by_benchmark;  // Then by platform.
  for (const uint32_t series : wanted) {
    const std::span<const Point> points = history.PointsOf(series);
    const uint32_t platform = history.series()[series].platform;
    const std::vector<uint32_t>& own = history.ReportsOf(platform);
    if (points.back().revision == own.back()) continue;
    const auto end = std::ranges::upper_bound(own, points.back().revision);
    const size_t missed = own.end() - end;
    if (missed <= kMostMissed &&
        IsOverdue(points.size(), end - std::ranges::lower_bound(own, points[0].revision), missed))
      last_by_benchmark[history.SubjectOf(series).benchmark()][platform] = points.back().revision;
  }
  for (const auto& [benchmark, last] : last_by_benchmark) {
    const auto& [platform, position] = *last.begin();
    silences.push_back(
        SilenceOf(absl::StrCat("benchmark ", branch, " ", benchmark),
                  absl::StrCat(text::Quoted(benchmark), " has not reported on ",
                               last.size() == 1 ? DisplayNameOf(history.platforms()[platform])
                                                : output::CountText(last.size(), "platform"),
                               since(position),
                               "; if it was renamed, say so in [renames], or else mute it")));
  }
  return silences;
}

}  // namespace perflab::analyzer
