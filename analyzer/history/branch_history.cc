#include "analyzer/history/branch_history.h"

#include <algorithm>
#include <atomic>

#include "absl/strings/str_join.h"
#include "config/settings.h"
#include "model/measuring_method.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostCircumstances = size_t{1} << 20U;
constexpr size_t kSparePoints = 4;

uint64_t NewVersion() {
  static std::atomic<uint64_t> versions = 0;
  return ++versions;
}

// Doubling would leave a quarter of the analyzer's memory unused.
void MakeRoom(std::vector<Point>& points, size_t expected) {
  if (points.size() == points.capacity())
    points.reserve(std::max(expected, points.size() + points.size() / 8) + kSparePoints);
}

}  // namespace

Timeline Timeline::Of(std::vector<v1::Revision> newest_first) {
  std::ranges::reverse(newest_first);
  Timeline timeline{.revisions = std::move(newest_first)};
  timeline.positions.reserve(timeline.revisions.size());
  for (uint32_t at = 0; at < timeline.revisions.size(); ++at)
    timeline.positions[timeline.revisions[at].id()] = at;
  return timeline;
}

std::optional<uint32_t> Timeline::PositionOf(const std::string& id) const {
  const auto found = positions.find(id);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

v1::Subject ConfiguredSubject(const v1::Settings& settings, v1::Subject subject) {
  subject.clear_id();
  subject.set_direction(config::DirectionOf(settings.rules(), subject));
  subject.set_benchmark(config::CurrentNameOf(settings, subject.benchmark()));
  return subject;
}

std::string BranchHistory::KeyOf(const v1::Subject& subject) const {
  return absl::StrCat(config::CurrentNameOf(settings_, subject.benchmark()), "\n", subject.metric(),
                      "\n", subject.unit(), "\n", config::DirectionOf(settings_.rules(), subject));
}

void BranchHistory::RegisterSeries(const v1::SeriesList& list) {
  for (const v1::Subject& subject : list.subjects()) {
    if (subject.id() >= subject_by_id_.size()) subject_by_id_.resize(subject.id() + 1, kNone);
    if (subject_by_id_[subject.id()] != kNone) continue;
    const auto [entry, is_new] = subject_indexes_.try_emplace(KeyOf(subject), subjects_.size());
    subject_by_id_[subject.id()] = entry->second;
    if (is_new) subjects_.push_back(ConfiguredSubject(settings_, subject));
  }
  std::vector<uint64_t> newest_launch(platforms_.size() + list.platforms_size());
  for (const v1::PlatformSeries& listed : list.platforms()) {
    const auto [entry, is_new] = platform_by_name_.try_emplace(
        {listed.machine(), listed.configuration()}, platforms_.size());
    platform_by_id_[{listed.machine_id(), listed.configuration()}] = entry->second;
    v1::Platform& platform = is_new ? platforms_.emplace_back() : platforms_[entry->second];
    if (listed.launch() < newest_launch[entry->second]) continue;
    newest_launch[entry->second] = listed.launch();
    platform.set_machine(listed.machine());
    platform.set_configuration(listed.configuration());
    *platform.mutable_facts() = listed.facts();
  }
  series_by_subject_.resize(subjects_.size());
  reports_.resize(platforms_.size());
  series_by_platform_.resize(platforms_.size());
  for (std::vector<uint32_t>& own : series_by_platform_) own.resize(subjects_.size(), kNone);
}

bool BranchHistory::ExtendTimeline(std::shared_ptr<const Timeline> timeline) {
  std::vector<uint32_t> moved;
  for (const v1::Revision& revision : timeline_->revisions) {
    const std::optional<uint32_t> position = timeline->PositionOf(revision.id());
    if (!position || (!moved.empty() && *position < moved.back())) return false;
    moved.push_back(*position);
  }
  timeline_ = std::move(timeline);
  if (moved.empty() || moved.back() + 1 == moved.size()) return true;
  const uint64_t version = NewVersion();
  for (Series& series : series_) {
    for (Point& point : series.points) point.revision = moved[point.revision];
    series.version = version;
  }
  for (std::vector<uint32_t>& reports : reports_) {
    for (uint32_t& position : reports) position = moved[position];
  }
  return true;
}

template <typename Take>
void BranchHistory::Unpack(const v1::ReadPointsResponse& response, const Take& take) {
  for (const auto& [digest, circumstances] : response.circumstances()) {
    const auto [entry, is_new] = circumstances_by_digest_.try_emplace(
        digest, std::min(circumstances_.size(), kMostCircumstances - 1));
    if (entry->second == circumstances_.size()) circumstances_.push_back(circumstances);
  }
  std::vector<uint32_t> circumstances;
  for (const v1::PointSet& set : response.sets()) {
    const std::optional<uint32_t> position = timeline_->PositionOf(set.revision());
    const auto platform = platform_by_id_.find(std::pair(set.machine_id(), set.configuration()));
    if (!position || platform == platform_by_id_.end()) continue;
    std::vector<uint32_t>& reports = reports_[platform->second];
    if (const auto at = std::ranges::lower_bound(reports, *position);
        at == reports.end() || *at != *position)
      reports.insert(at, *position);
    circumstances.clear();
    for (const uint64_t digest : set.circumstances())
      circumstances.push_back(circumstances_by_digest_.at(digest));
    const v1::Points& points = set.points();
    for (int at = 0; at < points.subjects_size(); ++at) {
      const uint32_t id = points.subjects(at);
      if (id >= subject_by_id_.size() || subject_by_id_[id] == kNone) continue;
      take(SeriesFor(subject_by_id_[id], platform->second),
           Point{points.values(at), *position, circumstances[points.circumstances(at)],
                 points.spreads(at)});
    }
  }
}

void BranchHistory::Fill(const v1::ReadPointsResponse& response, size_t expected) {
  Unpack(response, [&](Series& series, const Point& point) {
    // A benchmark and the one that it was renamed to may both have a point.
    if (!series.points.empty() && series.points.back().revision == point.revision)
      series.points.pop_back();
    MakeRoom(series.points, expected);
    series.points.push_back(point);
  });
}

void BranchHistory::EndFilling() {
  const uint64_t version = NewVersion();
  for (Series& series : series_) {
    std::ranges::reverse(series.points);
    if (series.points.size() < series.points.capacity() / 4) series.points.shrink_to_fit();
    series.version = version;
  }
}

void BranchHistory::Add(const v1::ReadPointsResponse& response) {
  const uint64_t version = NewVersion();
  Unpack(response, [&](Series& series, const Point& point) {
    std::vector<Point>& points = series.points;
    MakeRoom(points, 0);
    // Most are at the end.
    auto at = points.end();
    while (at != points.begin() && (at - 1)->revision >= point.revision) --at;
    if (at == points.end() || at->revision != point.revision) {
      points.insert(at, point);
    } else {
      if (*at == point) return;
      *at = point;
    }
    series.version = version;
  });
}

void BranchHistory::KeepLast(size_t points) {
  for (Series& series : series_) {
    if (series.points.size() > points)
      series.points.erase(series.points.begin(),
                          series.points.end() - static_cast<ptrdiff_t>(points));
  }
}

BranchHistory::Series& BranchHistory::SeriesFor(uint32_t subject, uint32_t platform) {
  uint32_t& index = series_by_platform_[platform][subject];
  if (index == kNone) {
    index = static_cast<uint32_t>(series_.size());
    series_.push_back({subject, platform});
    series_by_subject_[subject].push_back(index);
  }
  return series_[index];
}

std::optional<uint32_t> BranchHistory::Find(const v1::Subject& subject, const std::string& machine,
                                            const std::string& configuration) const {
  const auto known = subject_indexes_.find(KeyOf(subject));
  const auto platform = platform_by_name_.find(std::pair(machine, configuration));
  if (known == subject_indexes_.end() || platform == platform_by_name_.end()) return std::nullopt;
  const uint32_t index = series_by_platform_[platform->second][known->second];
  return index == kNone ? std::nullopt : std::optional(index);
}

std::string BranchHistory::Annotation(const Point& earlier, const Point& later) const {
  if (earlier.circumstances == later.circumstances) return "";
  const v1::Circumstances& old = circumstances_[earlier.circumstances];
  const v1::Circumstances& now = circumstances_[later.circumstances];
  std::vector<std::string> changes;
  const auto compare = [&](absl::string_view what, const std::string& from, const std::string& to) {
    if (!from.empty() && !to.empty() && from != to)
      changes.push_back(absl::StrCat(what, " went from ", from, " to ", to));
  };
  const auto cores = [](const v1::Facts& facts) {
    return facts.cores() == 0 ? "" : absl::StrCat(facts.cores());
  };
  compare("the system", old.facts().os_version(), now.facts().os_version());
  if (changes.empty()) compare("the system", old.facts().os(), now.facts().os());
  compare("the architecture", old.facts().arch(), now.facts().arch());
  compare("the processor", old.facts().processor(), now.facts().processor());
  compare("the count of cores", cores(old.facts()), cores(now.facts()));
  compare("the suite", old.suite_commit().substr(0, model::kShortHashLength),
          now.suite_commit().substr(0, model::kShortHashLength));
  // Where none was stored, the command's own flags are not known.
  const auto method = [&](const v1::Circumstances& one) -> std::string {
    if (one.imported()) return "";
    v1::Method known = one.method();
    if (!old.has_method() || !now.has_method()) known.clear_own_flags();
    const std::string text = model::MethodText(known);
    return text.empty() ? "the command's own" : text;
  };
  compare("the method", method(old), method(now));
  return absl::StrJoin(changes, "; ");
}

std::vector<double> ValuesOf(std::span<const Point> points) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), &Point::value);
  return values;
}

}  // namespace perflab::analyzer
