#include "analyzer/investigate/attribution.h"

#include <algorithm>
#include "analyzer/evidence/collect.h"
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/investigate/series_prober.h"
#include "common/status/status.h"
#include "formats/core/result.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

// Makes the series' values agree with the change's ratio: two medians would give another size than
// the rounds do.
void MatchRatio(double ratio, v1::Movement& series) {
  const bool is_rate = series.subject().direction() == v1::DIRECTION_HIGHER_IS_BETTER;
  if (series.before() > 0)
    series.set_after(is_rate ? series.before() * ratio : series.before() / ratio);
}

// Bisects the cheapest of the changed series, strikes off those that its culprits explain, and goes
// on with the rest.
class Attribution {
 public:
  Attribution(const v1::Investigation& asked, ConfirmedSeries confirmed, std::string good,
              std::string bad, ExperimentRunner& runner, v1::Conclusion& conclusion)
      : asked_(asked),
        runner_(runner),
        conclusion_(conclusion),
        good_(std::move(good)),
        bad_(std::move(bad)),
        sought_(confirmed.sought),
        changed_(std::move(confirmed.changed)) {}

  absl::Status Run() {
    for (SeriesResults remaining = changed_; !remaining.empty();) {
      const SeriesResult target = std::ranges::min(
          remaining, {}, [&](const SeriesResult& one) { return BisectionCostOf(one); });
      ASSIGN_OR_RETURN(const bool checked, BisectSeries(target));
      std::erase_if(remaining, [&](const SeriesResult& one) {
        return one.Key() == target.Key() || IsAccountedFor(one);
      });
      if (remaining.empty() || (checked && conclusion_.changes_size() < kMostChanges)) continue;
      *conclusion_.add_changes() =
          UncheckedChange(remaining, "the experiments stopped before these series were checked",
                          good_, bad_, runner_);
      break;
    }
    return absl::OkStatus();
  }

 private:
  // Speeds first, as they are what people ask about; then by the seconds that one step would take.
  std::tuple<bool, double> BisectionCostOf(const SeriesResult& series_result) const {
    const ChangeSize size = series_result.SizeOf(sought_);
    const double relative_width = (size.high - size.low) / size.estimate;
    const double rounds =
        std::max<double>(model::kRoundSchedule.front(),
                         series_result.cell.base_count() * relative_width * relative_width);
    return {!formats::IsSpeed(series_result.series.subject().metric()),
            series_result.setup_seconds / 2 + 2 * rounds * series_result.cell.launch_seconds()};
  }

  BisectRequest BisectRequestFor(const SeriesResult& target, const SeriesProber& prober) const {
    const double launch = target.cell.launch_seconds();
    return {.good = good_,
            .bad = bad_,
            .whole = prober.ProbeResultOf(target),
            .threshold = ThresholdSizeOf(target, asked_.request().criteria()),
            .suspects = {asked_.suspects().begin(), asked_.suspects().end()},
            .rounds_step = target.cell.layouts() > 1 ? model::kLayoutCount : 2,
            .rounds_per_build = launch > 0 ? target.setup_seconds / 4 / launch : 0};
  }

  // Finds the commits that changed this series. False if it could not be checked which other series
  // they changed.
  absl::StatusOr<bool> BisectSeries(const SeriesResult& target) {
    SeriesProber prober(asked_.request(), target, sought_, runner_);
    ASSIGN_OR_RETURN(std::vector<FoundChange> all,
                     Bisect(BisectRequestFor(target, prober), prober));
    const double whole = target.SizeOf(sought_).estimate;
    double remaining = whole;
    for (const FoundChange& found : all) remaining -= found.measurement.size.estimate;
    bool checked = true;
    for (FoundChange& found : all) {
      v1::Change& change = found.change;
      if (AddToKnownChange(change.range(), target)) continue;
      *change.add_movements() =
          found.measurement.measured() ? found.measurement.series : target.series;
      if (found.measurement.measured()) change.set_share(found.measurement.size.estimate / whole);
      if (change.has_ratio()) MatchRatio(change.ratio(), *change.mutable_movements(0));
      change.set_unexplained(std::clamp(remaining / whole, 0.0, 1.0));
      ASSIGN_OR_RETURN(const ExperimentResult* direct, TestEverySeries(found, prober));
      checked = checked && !ComparableSeries(*direct, asked_.request().criteria()).empty();
      AddOtherSeries(*direct, target, change);
      if (change.has_culprit() && !asked_.skip_evidence() &&
          conclusion_.ByteSizeLong() < kMostEvidenceBytes) {
        ASSIGN_OR_RETURN(*change.mutable_evidence(),
                         EvidenceFor(found.tested, target, prober, *direct));
      }
      *conclusion_.add_changes() = std::move(change);
    }
    return checked;
  }

  // From the range's direct test, or without one from `of_all_series`, a run across the same range.
  absl::StatusOr<v1::Evidence> EvidenceFor(const v1::Range& tested, const SeriesResult& target,
                                           const SeriesProber& prober,
                                           const ExperimentResult& of_all_series) {
    const v1::RunRequest request =
        RequestFor(asked_.request(), {&target, 1}, tested.base(), tested.last());
    const ExperimentResult* direct = prober.DirectTest(tested);
    if (direct == nullptr) return CollectEvidence({request, target, of_all_series}, runner_);
    return CollectEvidence({request, *direct->Find(target.Key()), *direct}, runner_);
  }

  bool AddToKnownChange(const v1::Range& range, const SeriesResult& target) {
    const auto known = std::ranges::find_if(*conclusion_.mutable_changes(), [&](const auto& one) {
      return one.range().base() == range.base() && one.range().last() == range.last();
    });
    if (known == conclusion_.mutable_changes()->end()) return false;
    const auto is_target = [&](const v1::Movement& one) {
      return SeriesKey(one) == SeriesKey(target.series);
    };
    if (std::ranges::none_of(known->movements(), is_target))
      *known->add_movements() = target.series;
    return true;
  }

  // The direct test will do if it measured them all, as for several metrics of one benchmark.
  absl::StatusOr<const ExperimentResult*> TestEverySeries(const FoundChange& found,
                                                          const SeriesProber& prober) {
    const ExperimentResult* direct = prober.DirectTest(found.tested);
    const auto has = [&](const SeriesResult& one) { return direct->Find(one.Key()) != nullptr; };
    if (direct != nullptr && std::ranges::all_of(changed_, has)) return direct;
    return runner_.Run(
        v1::Experiment::AIM_EXPLAIN,
        RequestFor(asked_.request(), changed_, found.tested.base(), found.tested.last()), 0);
  }

  void AddOtherSeries(const ExperimentResult& direct, const SeriesResult& target,
                      v1::Change& change) {
    for (const SeriesResult& whole : changed_) {
      const SeriesResult* own = direct.Find(whole.Key());
      if (own == nullptr || own->cell.status() != v1::STATUS_OK || whole.Key() == target.Key())
        continue;
      const ChangeSize size = own->SizeOf(sought_);
      if (own->Shows(sought_) || size.estimate > whole.SizeOf(sought_).estimate / 2) {
        *change.add_movements() = own->series;
        explained_[whole.Key()] += size.high;
      }
    }
  }

  // True unless what is surely left of its change would count on its own.
  bool IsAccountedFor(const SeriesResult& whole) const {
    const auto explained = explained_.find(whole.Key());
    return explained != explained_.end() && whole.SizeOf(sought_).low - explained->second <
                                                ThresholdSizeOf(whole, asked_.request().criteria());
  }

  const v1::Investigation& asked_;
  ExperimentRunner& runner_;
  v1::Conclusion& conclusion_;
  const std::string good_;
  const std::string bad_;
  const v1::Verdict sought_;
  const SeriesResults changed_;
  std::map<std::string, double> explained_;  // By key, the most that the changes so far add up to.
};

}  // namespace

absl::Status Attribute(const v1::Investigation& asked, const ConfirmedSeries& confirmed,
                       const std::string& good, const std::string& bad, ExperimentRunner& runner,
                       v1::Conclusion& conclusion) {
  return Attribution(asked, confirmed, good, bad, runner, conclusion).Run();
}

v1::Change UncheckedChange(const SeriesResults& remaining, const std::string& reason,
                           const std::string& good, const std::string& bad,
                           ExperimentRunner& runner) {
  v1::Change change;
  change.mutable_range()->set_base(good);
  change.mutable_range()->set_last(bad);
  const v1::Commits line = runner.LineTo(bad, {&good, 1}).value_or(v1::Commits());
  change.mutable_range()->set_first(line.commits().empty() ? bad : line.commits(0).id());
  *change.mutable_landing() = change.range();
  change.set_unchecked(true);
  change.set_reason(reason);
  if (remaining.front().cell.has_ratio()) change.set_ratio(remaining.front().cell.ratio());
  for (const SeriesResult& one : remaining) *change.add_movements() = one.series;
  return change;
}

}  // namespace perflab::analyzer
