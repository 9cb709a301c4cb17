#include "analyzer/matrix/benchmark_metric_merger.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/benchmark_aliases.h"
#include "common/text/escape.h"
#include "config/settings.h"
#include "formats/core/metric_names.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostPairsNamed = 3;

template <typename Visit>
void ForEachLaunch(PlatformResults& platform, size_t side, const Visit& visit) {
  for (LaunchSet& launch_set : platform.paired)
    std::ranges::for_each(launch_set.launches[side], visit);
  std::ranges::for_each(platform.unpaired.launches[side], visit);
}

// The subjects of one side of one platform, each with a launch that has it.
struct SideMetrics {
  struct Seen {
    uint32_t subject;
    const v1::Launch* launch;
    const v1::Measurement* first;
  };

  size_t platform;
  size_t side;
  std::vector<Seen> seen;
};

// Bases come first, since their names and units stand.
std::vector<SideMetrics> MetricsBySide(Comparison& comparison) {
  std::vector<SideMetrics> sides;
  std::vector<size_t> last_side_with(comparison.subjects.rbegin()->first + 1);  // By subject.
  for (const size_t side : {kBase, kDiff}) {
    for (size_t platform = 0; platform < comparison.platforms.size(); ++platform) {
      const size_t side_number = sides.size() + 1;
      std::vector<SideMetrics::Seen> seen;
      ForEachLaunch(comparison.platforms[platform], side, [&](const v1::Launch* launch) {
        for (const v1::Measurement& one : launch->measurements()) {
          size_t& last_side = last_side_with.at(one.subject());
          if (last_side == side_number) continue;
          last_side = side_number;
          seen.push_back({one.subject(), launch, &one});
        }
      });
      if (!seen.empty()) sides.push_back({platform, side, std::move(seen)});
    }
  }
  return sides;
}

bool AllHaveTheSame(const std::vector<SideMetrics>& sides, uint32_t last_subject) {
  std::vector<size_t> counts(last_subject + 1);
  for (const SideMetrics& side : sides) {
    for (const SideMetrics::Seen& seen : side.seen) ++counts[seen.subject];
  }
  return std::ranges::all_of(counts,
                             [&](size_t count) { return count == 0 || count == sides.size(); });
}

std::vector<ReportedName> NamesOf(const SideMetrics& side,
                                  const std::map<uint32_t, v1::Subject>& subjects) {
  std::vector<ReportedName> names;
  absl::flat_hash_set<absl::string_view> known;
  for (const auto& [subject, launch, first] : side.seen) {
    const std::string& name = subjects.at(subject).benchmark();
    if (!known.insert(name).second) continue;
    names.push_back({name, launch->format(), launch->facts().cores(),
                     first->status() == v1::STATUS_OK, first->definition()});
  }
  return names;
}

void Rescale(double scale, v1::Measurement& measurement) {
  for (double& sample : *measurement.mutable_samples()) sample *= scale;
  if (!measurement.has_summary()) return;
  v1::Summary& summary = *measurement.mutable_summary();
  summary.set_centre(summary.centre() * scale);
  if (summary.has_mean()) summary.set_mean(summary.mean() * scale);
  if (summary.has_median()) summary.set_median(summary.median() * scale);
  if (summary.has_error()) summary.set_error(summary.error() * scale);
  if (summary.has_stddev()) summary.set_stddev(summary.stddev() * scale);
  if (summary.has_min()) summary.set_min(summary.min() * scale);
  if (summary.has_max()) summary.set_max(summary.max() * scale);
}

std::string SomeOf(const std::set<std::string>& items) {
  const size_t named = std::min(items.size(), kMostPairsNamed);
  return absl::StrCat(
      absl::StrJoin(items.begin(), std::next(items.begin(), static_cast<int>(named)), ", "),
      named < items.size() ? absl::StrCat(", and ", items.size() - named, " more") : "");
}

}  // namespace

BenchmarkMetricMerger::BenchmarkMetricMerger(Comparison& comparison) {
  if (comparison.subjects.empty()) return;
  for (auto& [id, subject] : comparison.subjects)
    subject.set_direction(config::DirectionOf(comparison.heading.options().rules(), subject));
  const std::vector<SideMetrics> sides = MetricsBySide(comparison);
  if (AllHaveTheSame(sides, comparison.subjects.rbegin()->first)) return;

  originals_ = comparison.subjects;
  std::vector<std::vector<ReportedName>> names;
  names.reserve(sides.size());
  for (const SideMetrics& side : sides) names.push_back(NamesOf(side, originals_));
  const auto first_names = FindBenchmarkAliases(names);
  absl::flat_hash_map<std::string, Target> first_by_key;
  absl::flat_hash_set<uint32_t> visited;
  std::set<uint32_t> changed;
  for (const SideMetrics& side : sides) {
    for (const SideMetrics::Seen& seen : side.seen) {
      if (!visited.insert(seen.subject).second) continue;
      v1::Subject& subject = comparison.subjects.at(seen.subject);
      if (const auto first = first_names.find(subject.benchmark()); first != first_names.end()) {
        subject.set_benchmark(first->second);
        changed.insert(seen.subject);
      }
      const auto [metric, scale] = formats::CommonMetricOf(subject.metric(), subject.unit());
      const auto [first, is_new] = first_by_key.try_emplace(
          absl::StrCat(subject.direction(), metric, "\n", subject.benchmark()),
          Target{seen.subject, scale});
      if (is_new) continue;
      targets_[seen.subject] = {first->second.subject, scale / first->second.scale};
      changed.insert({seen.subject, first->second.subject});
    }
  }
  if (changed.empty()) return;
  for (const SideMetrics& side : sides) {
    for (const SideMetrics::Seen& seen : side.seen) {
      if (!changed.contains(seen.subject)) continue;
      own_[{side.platform, MergedIdOf(seen.subject)}][side.side] = seen.subject;
    }
    ForEachLaunch(comparison.platforms[side.platform], side.side,
                  [this](const v1::Launch*& launch) { Redirect(launch); });
  }
  WriteNotes(comparison);
}

uint32_t BenchmarkMetricMerger::MergedIdOf(uint32_t subject) const {
  const auto target = targets_.find(subject);
  return target == targets_.end() ? subject : target->second.subject;
}

void BenchmarkMetricMerger::Redirect(const v1::Launch*& launch) {
  const auto is_other = [&](const v1::Measurement& one) {
    return targets_.contains(one.subject());
  };
  if (std::ranges::none_of(launch->measurements(), is_other)) return;
  v1::Launch& copy = rewritten_.emplace_back(*launch);
  for (v1::Measurement& measurement : *copy.mutable_measurements()) {
    if (!is_other(measurement)) continue;
    const Target& target = targets_.at(measurement.subject());
    measurement.set_subject(target.subject);
    Rescale(target.scale, measurement);
  }
  launch = &copy;
}

void BenchmarkMetricMerger::WriteNotes(const Comparison& comparison) {
  std::set<std::string> paired;
  std::set<std::string> converted;
  const auto unit_of = [](const v1::Subject& subject) {
    return text::Quoted(subject.unit().empty() ? subject.metric() : subject.unit());
  };
  for (const auto& [id, original] : originals_) {
    const v1::Subject& now = comparison.subjects.at(MergedIdOf(id));
    if (now.benchmark() != original.benchmark()) {
      paired.insert(absl::StrCat(text::Quoted(now.benchmark()), " with ",
                                 text::Quoted(original.benchmark())));
    }
    if (unit_of(now) != unit_of(original))
      converted.insert(absl::StrCat(unit_of(original), " to ", unit_of(now)));
  }
  if (!paired.empty()) notes_.push_back(absl::StrCat("Paired ", SomeOf(paired), "."));
  if (!converted.empty()) notes_.push_back(absl::StrCat("Converted ", SomeOf(converted), "."));
}

v1::Subject BenchmarkMetricMerger::OwnSubject(size_t platform, const v1::Subject& merged) const {
  const auto own = own_.find({platform, merged.id()});
  if (own == own_.end()) return merged;
  const auto [base, diff] = own->second;
  return originals_.at(base == 0 ? diff : base);
}

void BenchmarkMetricMerger::NameSides(const v1::Subject& merged, v1::Cell& cell) const {
  const auto sides = own_.find({cell.platform(), merged.id()});
  if (sides == own_.end()) return;
  const v1::Subject own = OwnSubject(cell.platform(), merged);
  if (own.id() != merged.id() || !absl::EndsWith(merged.benchmark(), own.benchmark()))
    *cell.mutable_own_subject() = own;
  if (const uint32_t diff = sides->second[kDiff];
      diff != 0 && originals_.at(diff).benchmark() != own.benchmark())
    cell.set_diff_benchmark(originals_.at(diff).benchmark());
}

}  // namespace perflab::analyzer
