#include "analyzer/matrix/row_index.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/text/glob.h"
#include "formats/core/result.h"

namespace perflab::analyzer {
namespace {

std::vector<const v1::Launch*> AllLaunches(const Comparison& comparison) {
  std::vector<const v1::Launch*> all;
  const auto add = [&](const LaunchSet& launch_set) {
    for (const auto& side : launch_set.launches) all.insert(all.end(), side.begin(), side.end());
  };
  for (const PlatformResults& platform : comparison.platforms) {
    std::ranges::for_each(platform.paired, add);
    add(platform.unpaired);
  }
  return all;
}

std::set<uint32_t> InSeveralSuites(const std::vector<const v1::Launch*>& launches) {
  std::unordered_map<uint32_t, const std::string*> first_suite;
  std::set<uint32_t> subjects;
  for (const v1::Launch* launch : launches) {
    if (launch->suite().empty()) continue;
    for (const v1::Measurement& measurement : launch->measurements()) {
      const auto first = first_suite.emplace(measurement.subject(), &launch->suite()).first;
      if (*first->second != launch->suite()) subjects.insert(measurement.subject());
    }
  }
  return subjects;
}

bool HasUnfinishedJob(const PlatformResults& platform) {
  return !platform.paired.empty() && platform.paired.front().job->state() != v1::STATE_SUCCEEDED;
}

}  // namespace

RowIndex::RowIndex(const Comparison& comparison)
    : comparison_(comparison),
      filters_(comparison.heading.options().filters().begin(),
               comparison.heading.options().filters().end()) {
  const std::vector<const v1::Launch*> launches = AllLaunches(comparison);
  in_several_suites_ = InSeveralSuites(launches);
  for (const v1::Launch* launch : launches) AddMeasured(*launch);
  for (const v1::Launch* launch : launches) {
    if (!launch->failure().empty() || launch->identical()) AddMissed(*launch);
  }
  const bool hides_a_job =
      std::ranges::any_of(comparison.platforms, [&](const PlatformResults& platform) {
        return HasUnfinishedJob(platform) &&
               (rows_.empty() || platform.paired.front().job->spread() == v1::SPREAD_SHARD);
      });
  for (const std::string& suite : comparison.suites) {
    if (hides_a_job && RowsNamed(suite, suite).empty()) AddUnmeasured(suite, suite);
  }
}

RowIndex::Key RowIndex::KeyOf(const v1::Launch& launch, uint32_t subject) const {
  return {subject, in_several_suites_.contains(subject) ? launch.suite() : absl::string_view()};
}

std::optional<size_t> RowIndex::RowOf(const v1::Launch& launch,
                                      const v1::Measurement& measurement) const {
  return by_key_.at(KeyOf(launch, measurement.subject()));
}

std::vector<size_t> RowIndex::RowsMissedBy(const v1::Launch& failed) const {
  std::vector<size_t> missed;
  for (const std::string& name : failed.listed()) {
    std::ranges::copy(RowsNamed(name, failed.suite()), std::back_inserter(missed));
  }
  for (size_t row = 0; failed.listed().empty() && row < rows_.size(); ++row) {
    if (rows_[row].suites.contains(failed.suite())) missed.push_back(row);
  }
  return missed;
}

void RowIndex::AddMeasured(const v1::Launch& launch) {
  for (const v1::Measurement& measurement : launch.measurements()) {
    const auto [entry, is_new] = by_key_.try_emplace(KeyOf(launch, measurement.subject()));
    if (is_new) {
      const v1::Subject& subject = comparison_.subjects.at(measurement.subject());
      RowHead row{.subject = subject, .own_name = subject.benchmark()};
      if (const absl::string_view suite = entry->first.second; !suite.empty()) {
        row.subject.set_benchmark(absl::StrCat(suite, ": ", row.own_name));
      }
      if (text::PassesFilter(filters_, row.own_name)) entry->second = Add(std::move(row));
    }
    if (entry->second) rows_[*entry->second].suites.insert(launch.suite());
  }
}

void RowIndex::AddMissed(const v1::Launch& launch) {
  for (const std::string& name : launch.listed()) {
    if (text::PassesFilter(filters_, name) && RowsNamed(name, launch.suite()).empty()) {
      AddUnmeasured(name, launch.suite());
    }
  }
  if (launch.listed().empty() && RowsMissedBy(launch).empty()) {
    AddUnmeasured(launch.suite(), launch.suite());
  }
}

void RowIndex::AddUnmeasured(const std::string& benchmark, const std::string& suite) {
  RowHead row{.own_name = benchmark, .suites = {suite}};
  row.subject.set_benchmark(benchmark);
  row.subject.set_metric(std::string(formats::kTime));
  row.subject.set_unit(std::string(formats::kNanoseconds));
  row.subject.set_direction(v1::DIRECTION_LOWER_IS_BETTER);
  Add(std::move(row));
}

size_t RowIndex::Add(RowHead row) {
  by_name_[row.own_name].push_back(rows_.size());
  rows_.push_back(std::move(row));
  return rows_.size() - 1;
}

std::vector<size_t> RowIndex::RowsNamed(const std::string& benchmark,
                                        const std::string& suite) const {
  const auto found = by_name_.find(benchmark);
  if (found == by_name_.end()) return {};
  std::vector<size_t> rows = found->second;
  std::erase_if(rows, [&](size_t row) { return !rows_[row].suites.contains(suite); });
  return rows;
}

}  // namespace perflab::analyzer
