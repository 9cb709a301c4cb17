#include "analyzer/history/results.h"

#include <algorithm>
#include <cmath>

#include <atomic>
#include "absl/strings/str_join.h"
#include "analyzer/statistics/describe.h"
#include "common/config/settings.h"
#include "common/results/launch.h"
#include "common/results/methods.h"
#include "common/results/runs.h"

namespace perflab::analyzer {
namespace {

constexpr double kLargestSpread = 4095;
constexpr size_t kMostCircumstances = size_t{1} << 20U;

// What one series' launches gave at one revision.
struct Gathered {
  uint32_t circumstances = 0;
  bool quiet = false;
  std::vector<double> medians;
  std::span<const double> samples;  // Of the last launch.
};

double HalfQuartileRange(std::vector<double> values) {
  if (values.size() < 2) return 0;
  std::ranges::sort(values);
  return (values[values.size() - 1 - values.size() / 4] - values[values.size() / 4]) / 2;
}

Point PointOf(const Gathered& gathered, uint32_t revision) {
  const double value = statistics::Median(gathered.medians);
  const double spread = HalfQuartileRange(
      gathered.medians.size() > 1 ? gathered.medians
                                  : std::vector(gathered.samples.begin(), gathered.samples.end()));
  const double share = value == 0 ? 0 : spread / std::abs(value) / Point::kSpreadUnit;
  return {value, revision, gathered.circumstances,
          static_cast<uint32_t>(std::min(std::round(share), kLargestSpread))};
}

}  // namespace

std::optional<uint32_t> Line::PositionOf(const std::string& id) const {
  const auto found = positions.find(id);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

std::string Results::KeyOf(const v1::Subject& subject) const {
  return absl::StrCat(config::Renamed(settings_, subject.benchmark()), "\n", subject.metric(), "\n",
                      subject.unit(), "\n", config::DirectionOf(settings_.rules(), subject));
}

void Results::Read(v1::ReadLaunchesResponse response) {
  for (v1::Subject& subject : *response.mutable_subjects()) {
    const auto [entry, is_new] = subject_indexes_.try_emplace(KeyOf(subject), subjects_.size());
    subject_by_id_[subject.id()] = entry->second;
    if (!is_new) continue;
    subject.clear_id();
    subject.set_direction(config::DirectionOf(settings_.rules(), subject));
    subject.set_benchmark(config::Renamed(settings_, subject.benchmark()));
    subjects_.push_back(std::move(subject));
    series_by_subject_.emplace_back();
  }
  for (const v1::Revision& revision : response.revisions())
    branches_.insert(revision.branches().begin(), revision.branches().end());
  for (v1::Launch& part : *response.mutable_launches()) {
    if (!pending_.empty() && pending_.back().revision() != part.revision()) TakeRevision();
    results::AppendPart(std::move(part), pending_);
  }
}

void Results::EndReading() {
  if (!pending_.empty()) TakeRevision();
}

void Results::TakeRevision() {
  std::vector<v1::Launch> launches = std::exchange(pending_, {});
  std::ranges::sort(launches, {}, &v1::Launch::id);
  const uint32_t revision =
      revision_indexes_.try_emplace(launches[0].revision(), revision_indexes_.size()).first->second;
  absl::flat_hash_map<uint32_t, Gathered> by_series;
  for (const v1::Launch& launch : launches) {
    const uint32_t platform = PlatformFor(launch);
    const uint32_t circumstances = CircumstancesFor(launch);
    const bool quiet = launch.conditions().disturbance().empty();
    for (const v1::Measurement& measurement : launch.measurements()) {
      if (measurement.status() != v1::STATUS_OK) continue;
      Gathered& gathered = by_series[SeriesFor(subject_by_id_[measurement.subject()], platform)];
      // Only like launches are pooled: those of the newest circumstances, and quiet ones if any.
      if (gathered.quiet && !quiet) continue;
      if (gathered.circumstances != circumstances || gathered.quiet != quiet)
        gathered = {circumstances, quiet};
      if (measurement.samples().empty()) gathered.medians.push_back(measurement.summary().centre());
      for (const std::span<const double> process : results::SamplesByProcess(measurement))
        gathered.medians.push_back(statistics::Median(gathered.samples = process));
    }
  }
  static std::atomic<uint64_t> versions = 0;
  const uint64_t version = ++versions;
  for (const auto& [series, gathered] : by_series) {
    std::vector<Point>& points = series_[series].points;
    const Point point = PointOf(gathered, revision);
    // Doubling would leave a quarter of the analyzer's memory unused.
    if (points.size() == points.capacity()) points.reserve(points.size() + points.size() / 8 + 4);
    const auto at = std::ranges::lower_bound(points, revision, {}, &Point::revision);
    if (at != points.end() && at->revision == revision) {
      if (*at == point) continue;
      *at = point;
    } else {
      points.insert(at, point);
    }
    series_[series].version = version;
  }
}

uint32_t Results::PlatformFor(const v1::Launch& launch) {
  const auto [entry, is_new] =
      platform_indexes_.try_emplace({launch.machine(), launch.configuration()}, platforms_.size());
  if (is_new) {
    platforms_.emplace_back().set_machine(launch.machine());
    platforms_.back().set_configuration(launch.configuration());
    newest_launch_.push_back(0);
  }
  if (launch.id() > newest_launch_[entry->second]) {
    newest_launch_[entry->second] = launch.id();
    *platforms_[entry->second].mutable_facts() = launch.facts();
  }
  return entry->second;
}

uint32_t Results::CircumstancesFor(const v1::Launch& launch) {
  Circumstances now{launch.facts(), launch.suite_commit(), launch.purpose() == v1::PURPOSE_IMPORT};
  if (launch.has_method()) now.method = launch.method();
  // Hosted runners have a new name for every job.
  now.facts.clear_host();
  now.facts.clear_memory_bytes();
  const auto [entry, is_new] = circumstances_indexes_.try_emplace(
      absl::StrCat(now.facts.SerializeAsString(), now.suite_commit, now.imported ? "i" : "",
                   now.method ? "m" + now.method->SerializeAsString() : ""),
      std::min(circumstances_.size(), kMostCircumstances - 1));
  if (entry->second == circumstances_.size()) circumstances_.push_back(std::move(now));
  return entry->second;
}

uint32_t Results::SeriesFor(uint32_t subject, uint32_t platform) {
  const auto [entry, is_new] = series_indexes_.try_emplace({subject, platform}, series_.size());
  if (is_new) {
    series_.push_back({subject, platform});
    series_by_subject_[subject].push_back(entry->second);
  }
  return entry->second;
}

std::optional<uint32_t> Results::Find(const v1::Subject& subject, const std::string& machine,
                                      const std::string& configuration) const {
  const auto known = subject_indexes_.find(KeyOf(subject));
  const auto platform = platform_indexes_.find(std::pair(machine, configuration));
  if (known == subject_indexes_.end() || platform == platform_indexes_.end()) return std::nullopt;
  const auto found = series_indexes_.find(std::pair(known->second, platform->second));
  return found == series_indexes_.end() ? std::nullopt : std::optional(found->second);
}

Line Results::LineOf(std::span<const v1::Revision> newest_first) const {
  Line line{.position_by_index = std::vector(revision_indexes_.size(), -1)};
  for (size_t at = newest_first.size(); at-- > 0;) {
    const auto index = revision_indexes_.find(newest_first[at].id());
    if (index == revision_indexes_.end()) continue;
    line.position_by_index[index->second] = static_cast<int>(line.revisions.size());
    line.positions[index->first] = static_cast<uint32_t>(line.revisions.size());
    line.revisions.push_back(newest_first[at]);
  }
  return line;
}

std::vector<Point> Results::Along(const Line& line, uint32_t series) const {
  std::vector<Point> points;
  points.reserve(series_[series].points.size());
  for (Point point : series_[series].points) {
    const int position = line.position_by_index[point.revision];
    point.revision = position;
    if (position >= 0) points.push_back(point);
  }
  if (!std::ranges::is_sorted(points, {}, &Point::revision))
    std::ranges::sort(points, {}, &Point::revision);
  return points;
}

std::string Results::Annotation(const Point& earlier, const Point& later) const {
  if (earlier.circumstances == later.circumstances) return "";
  const Circumstances& old = circumstances_[earlier.circumstances];
  const Circumstances& now = circumstances_[later.circumstances];
  std::vector<std::string> changes;
  const auto compare = [&](absl::string_view what, const std::string& from, const std::string& to) {
    if (!from.empty() && !to.empty() && from != to)
      changes.push_back(absl::StrCat(what, " went from ", from, " to ", to));
  };
  const auto cores = [](const v1::Facts& facts) {
    return facts.cores() == 0 ? "" : absl::StrCat(facts.cores());
  };
  compare("the system", old.facts.os_version(), now.facts.os_version());
  if (changes.empty()) compare("the system", old.facts.os(), now.facts.os());
  compare("the architecture", old.facts.arch(), now.facts.arch());
  compare("the processor", old.facts.processor(), now.facts.processor());
  compare("the count of cores", cores(old.facts), cores(now.facts));
  compare("the suite", old.suite_commit.substr(0, results::kShortHash),
          now.suite_commit.substr(0, results::kShortHash));
  // Where none was stored, the command's own flags are not known.
  const auto method = [&](const Circumstances& one) {
    v1::Method known = one.method.value_or(v1::Method());
    if (!old.method || !now.method) known.clear_own_flags();
    const std::string text = results::MethodText(known);
    return one.imported ? "" : (text.empty() ? "the command's own" : text);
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
