#include "analyzer/investigate/sweep.h"

#include <algorithm>
#include <cmath>
#include <set>
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/investigate/attribution.h"
#include "analyzer/investigate/bisect.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostPartsSwept = 64;
constexpr size_t kMostRisesTested = 10;

// A sweep's shares are of its parts, and these are of the change between the two ends.
void SetSharesOfWholeRange(const SeriesResults& ends, v1::Conclusion& conclusion) {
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
  double size = 0;
  double highest = 0;
  double threshold = 0;  // The series' threshold.
};

struct SweptPart {
  std::string good;
  std::string bad;
};

class Sweeper {
 public:
  Sweeper(const v1::Investigation& asked, ExperimentRunner& runner, v1::Conclusion& conclusion)
      : asked_(asked), runner_(runner), conclusion_(conclusion) {}

  absl::StatusOr<SweepEnd> Run() {
    std::string good = asked_.request().arms(0).revision().id();
    ASSIGN_OR_RETURN(const std::vector<std::string> ends, EndsOfParts(good));
    for (const std::string& bad : ends) {
      ASSIGN_OR_RETURN(const std::optional<SeriesResults> series_results,
                       MeasureAndSearch(good, bad));
      if (!series_results) return SweepEnd::kStoppedShort;
      // The next part then starts where this one did.
      if (series_results->empty()) continue;
      for (const SeriesResult& series_result : *series_results) ExtendRise(series_result);
      parts_.push_back({good, bad});
      good = bad;
    }
    for (auto& [key, rise] : rising_) EndRise(rise);
    std::ranges::stable_sort(rises_, std::greater<>(), &Rise::highest);
    std::vector<Rise> tested;
    for (const Rise& rise : rises_) {
      const auto overlaps = [&](const Rise& one) {
        return one.first <= rise.peak && rise.first <= one.peak;
      };
      if (tested.size() == kMostRisesTested || std::ranges::any_of(tested, overlaps)) continue;
      tested.push_back(rise);
      ASSIGN_OR_RETURN(const auto series_results,
                       MeasureAndSearch(parts_[rise.first].good, parts_[rise.peak].bad));
      if (!series_results) return SweepEnd::kStoppedShort;
    }
    return SweepEnd::kFinished;
  }

 private:
  absl::StatusOr<std::vector<std::string>> EndsOfParts(const std::string& good) {
    ASSIGN_OR_RETURN(const v1::Commits line,
                     runner_.LineTo(asked_.request().arms(1).revision().id(), {&good, 1}));
    std::set<std::string> without_code(line.empty().begin(), line.empty().end());
    without_code.insert(line.documents().begin(), line.documents().end());
    std::vector<std::string> commits;
    for (const v1::Revision& commit : line.commits()) {
      if (!without_code.contains(commit.id())) commits.push_back(commit.id());
    }
    const size_t parts = std::min(commits.size(), kMostPartsSwept);
    std::vector<std::string> ends;
    for (size_t part = 1; part <= parts; ++part)
      ends.push_back(commits[part * commits.size() / parts - 1]);
    return ends;
  }

  // Measures between two commits, and searches what got slower. Empty if the sweep has to stop.
  absl::StatusOr<std::optional<SeriesResults>> MeasureAndSearch(const std::string& good,
                                                                const std::string& bad) {
    if (conclusion_.changes_size() >= kMostChanges) return std::nullopt;
    ASSIGN_OR_RETURN(
        const ExperimentResult* result,
        runner_.Run(v1::Experiment::AIM_SWEEP, WithRevisions(asked_.request(), good, bad), 0));
    if (result->over_budget) return std::nullopt;
    SeriesResults series_results = ComparableSeries(*result, asked_.request().criteria());
    SeriesResults slower = series_results;
    std::erase_if(slower, [](const SeriesResult& one) { return !one.Shows(v1::VERDICT_SLOWER); });
    RETURN_IF_ERROR(Attribute(asked_,
                              {.changed = LargestThatFit(std::move(slower), v1::VERDICT_SLOWER)},
                              good, bad, runner_, conclusion_));
    return series_results;
  }

  // Adds to the series' rise what it did in the part that is about to be added.
  void ExtendRise(const SeriesResult& series_result) {
    Rise& rise = rising_[series_result.Key()];
    if (rise.size == 0)
      rise = {.first = parts_.size(),
              .threshold = ThresholdSizeOf(series_result, asked_.request().criteria())};
    rise.size += series_result.SizeOf(v1::VERDICT_SLOWER).estimate;
    if (series_result.Shows(v1::VERDICT_SLOWER) ||
        rise.size <= std::max(0.0, rise.highest - rise.threshold))
      return EndRise(rise);
    if (rise.size <= rise.highest) return;
    rise.highest = rise.size;
    rise.peak = parts_.size();
  }

  void EndRise(Rise& rise) {
    if (rise.highest > rise.threshold && rise.peak > rise.first) rises_.push_back(rise);
    rise = {};
  }

  const v1::Investigation& asked_;
  ExperimentRunner& runner_;
  v1::Conclusion& conclusion_;
  std::vector<SweptPart> parts_;        // Those that were measured.
  std::map<std::string, Rise> rising_;  // By series.
  std::vector<Rise> rises_;             // That have ended past the threshold.
};

}  // namespace

absl::StatusOr<SweepEnd> Sweep(const v1::Investigation& asked, const SeriesResults& ends,
                               ExperimentRunner& runner, v1::Conclusion& conclusion) {
  ASSIGN_OR_RETURN(const SweepEnd end, Sweeper(asked, runner, conclusion).Run());
  // Among so many parts, some look slower by chance.
  auto& changes = *conclusion.mutable_changes();
  const auto by_chance = std::ranges::remove(changes, kNotReproducedReason, &v1::Change::reason);
  changes.erase(by_chance.begin(), by_chance.end());
  SetSharesOfWholeRange(ends, conclusion);
  absl::StrAppend(conclusion.mutable_summary(),
                  end == SweepEnd::kFinished ? "; a sweep of the range found "
                                             : "; a sweep stopped short, having found ",
                  changes.size(), changes.size() == 1 ? " loss" : " losses");
  if (!changes.empty()) conclusion.set_confirmation(v1::CONFIRMATION_CONFIRMED);
  return end;
}

}  // namespace perflab::analyzer
