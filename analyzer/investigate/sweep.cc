#include "analyzer/investigate/sweep.h"

#include <algorithm>
#include <cmath>
#include <set>
#include "analyzer/investigate/bisect.h"
#include "analyzer/investigate/attribution.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostPartsSwept = 64;
constexpr size_t kMostRisesTested = 10;

// A sweep's shares are of its parts, and these are of the change between the two ends.
void ShareOutWhole(const Readings& ends, v1::Conclusion& conclusion) {
  const auto size_of = [](const v1::Change& one) {
    return one.has_ratio() ? -std::log(one.ratio()) : 0;
  };
  std::map<std::string, double> found;
  for (const v1::Change& change : conclusion.changes())
    found[SeriesKey(change.movements(0))] += size_of(change);
  for (v1::Change& change : *conclusion.mutable_changes()) {
    const std::string key = SeriesKey(change.movements(0));
    const auto end = std::ranges::find(ends, key, [](auto& one) { return SeriesKey(one.series); });
    change.clear_share();
    change.clear_unexplained();
    if (end == ends.end()) continue;
    const double whole = end->SizeOf(v1::VERDICT_SLOWER).estimate;
    change.set_share(size_of(change) / whole);
    change.set_unexplained(std::clamp(1 - found[key] / whole, 0.0, 1.0));
  }
}

// Consecutive parts, none of them Slower, over which one series has risen.
struct Rise {
  size_t first = 0;
  size_t peak = 0;  // The part after which it was highest.
  double now = 0;
  double highest = 0;
  double least = 0;  // The series' threshold.
};

class Sweeper {
 public:
  Sweeper(const v1::Investigation& asked, Laboratory& laboratory, v1::Conclusion& conclusion)
      : asked_(asked), laboratory_(laboratory), conclusion_(conclusion) {}

  absl::StatusOr<bool> Run() {
    std::string good = asked_.request().arms(0).revision().id();
    ASSIGN_OR_RETURN(const std::vector<std::string> ends, EndsOfParts(good));
    for (const std::string& bad : ends) {
      ASSIGN_OR_RETURN(const std::optional<Readings> series_results, Search(good, bad));
      if (!series_results) return false;
      // The next part then starts where this one did.
      if (series_results->empty()) continue;
      for (const SeriesResult& reading : *series_results) Follow(reading);
      parts_.emplace_back(std::exchange(good, bad), bad);
    }
    for (auto& [key, rise] : rising_) End(rise);
    std::ranges::stable_sort(rises_, std::greater<>(), &Rise::highest);
    std::vector<Rise> tested;
    for (const Rise& rise : rises_) {
      const auto overlaps = [&](const Rise& one) {
        return one.first <= rise.peak && rise.first <= one.peak;
      };
      if (tested.size() == kMostRisesTested || std::ranges::any_of(tested, overlaps)) continue;
      tested.push_back(rise);
      ASSIGN_OR_RETURN(const auto series_results,
                       Search(parts_[rise.first].first, parts_[rise.peak].second));
      if (!series_results) return false;
    }
    return true;
  }

 private:
  absl::StatusOr<std::vector<std::string>> EndsOfParts(const std::string& good) {
    ASSIGN_OR_RETURN(const v1::Commits line,
                     laboratory_.LineTo(asked_.request().arms(1).revision().id(), {&good, 1}));
    std::set<std::string> idle(line.empty().begin(), line.empty().end());
    idle.insert(line.documents().begin(), line.documents().end());
    std::vector<std::string> commits;
    for (const v1::Revision& commit : line.commits()) {
      if (!idle.contains(commit.id())) commits.push_back(commit.id());
    }
    const size_t parts = std::min(commits.size(), kMostPartsSwept);
    std::vector<std::string> ends;
    for (size_t part = 1; part <= parts; ++part)
      ends.push_back(commits[part * commits.size() / parts - 1]);
    return ends;
  }

  // Measures between two commits, and searches what got slower. Empty if the sweep has to stop.
  absl::StatusOr<std::optional<Readings>> Search(const std::string& good, const std::string& bad) {
    if (conclusion_.changes_size() >= kMostChanges) return std::nullopt;
    ASSIGN_OR_RETURN(
        const ExperimentResult* outcome,
        laboratory_.Run(v1::Experiment::AIM_SWEEP, Between(asked_.request(), good, bad), 0));
    if (outcome->over_budget) return std::nullopt;
    Readings series_results = Judged(*outcome, asked_.request().criteria());
    Readings slower = series_results;
    std::erase_if(slower, [](const SeriesResult& one) { return !one.Shows(v1::VERDICT_SLOWER); });
    RETURN_IF_ERROR(Attribute(asked_, {.changed = Fitting(std::move(slower), v1::VERDICT_SLOWER)},
                              good, bad, laboratory_, conclusion_));
    return series_results;
  }

  // Takes in the part that is about to be added.
  void Follow(const SeriesResult& reading) {
    Rise& rise = rising_[reading.Key()];
    if (rise.now == 0)
      rise = {.first = parts_.size(), .least = LeastOf(reading, asked_.request().criteria())};
    rise.now += reading.SizeOf(v1::VERDICT_SLOWER).estimate;
    if (reading.Shows(v1::VERDICT_SLOWER) || rise.now <= std::max(0.0, rise.highest - rise.least))
      return End(rise);
    if (rise.now <= rise.highest) return;
    rise.highest = rise.now;
    rise.peak = parts_.size();
  }

  void End(Rise& rise) {
    if (rise.highest > rise.least && rise.peak > rise.first) rises_.push_back(rise);
    rise = {};
  }

  const v1::Investigation& asked_;
  Laboratory& laboratory_;
  v1::Conclusion& conclusion_;
  std::vector<std::pair<std::string, std::string>> parts_;  // Those that were measured.
  std::map<std::string, Rise> rising_;                      // By series.
  std::vector<Rise> rises_;                                 // That have ended past the threshold.
};

}  // namespace

absl::StatusOr<bool> Sweep(const v1::Investigation& asked, const Readings& ends,
                           Laboratory& laboratory, v1::Conclusion& conclusion) {
  ASSIGN_OR_RETURN(const bool whole, Sweeper(asked, laboratory, conclusion).Run());
  // Among so many parts, some look slower by chance.
  auto& changes = *conclusion.mutable_changes();
  const auto by_chance = std::ranges::remove(changes, kNotBorneOut, &v1::Change::reason);
  changes.erase(by_chance.begin(), by_chance.end());
  ShareOutWhole(ends, conclusion);
  absl::StrAppend(
      conclusion.mutable_summary(),
      whole ? "; a sweep of the range found " : "; a sweep stopped short, having found ",
      changes.size(), changes.size() == 1 ? " loss" : " losses");
  if (!changes.empty()) conclusion.set_confirmation(v1::CONFIRMATION_CONFIRMED);
  return whole;
}

}  // namespace perflab::analyzer
