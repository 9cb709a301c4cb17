#include "analyzer/investigate/attribution.h"

#include <algorithm>
#include "analyzer/evidence/collect.h"
#include "analyzer/investigate/series_prober.h"
#include "formats/core/result.h"
#include "model/round_schedule.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

class Inquiry {
 public:
  Inquiry(const v1::Investigation& asked, Confirmed confirmed, std::string good, std::string bad,
          Laboratory& laboratory, v1::Conclusion& conclusion)
      : asked_(asked),
        laboratory_(laboratory),
        conclusion_(conclusion),
        good_(std::move(good)),
        bad_(std::move(bad)),
        sought_(confirmed.sought),
        changed_(std::move(confirmed.changed)) {}

  absl::Status Run() {
    for (Readings left = changed_; !left.empty();) {
      const SeriesResult signal =
          std::ranges::min(left, {}, [&](const SeriesResult& one) { return CostOf(one); });
      ASSIGN_OR_RETURN(const bool checked, Follow(signal));
      std::erase_if(left, [&](const SeriesResult& one) {
        return one.Key() == signal.Key() || IsAccountedFor(one);
      });
      if (!left.empty() && (!checked || conclusion_.changes_size() >= kMostChanges))
        *conclusion_.add_changes() = UncheckedChange(
            std::exchange(left, {}), "the experiments stopped before these series were checked",
            good_, bad_, laboratory_);
    }
    return absl::OkStatus();
  }

 private:
  // Speeds first, as they are what people ask about; then by the seconds that one step would take.
  std::tuple<bool, double> CostOf(const SeriesResult& reading) const {
    const Size size = reading.SizeOf(sought_);
    const double blur = (size.high - size.low) / size.estimate;
    const double rounds =
        std::max<double>(results::kRoundSchedule.front(), reading.cell.base_count() * blur * blur);
    return {!formats::IsSpeed(reading.series.subject().metric()),
            reading.setup_seconds / 2 + 2 * rounds * reading.cell.launch_seconds()};
  }

  Search SearchFor(const SeriesResult& signal, const SeriesProber& prober) const {
    const double launch = signal.cell.launch_seconds();
    return {.good = good_,
            .bad = bad_,
            .whole = prober.ShownBy(signal),
            .least = LeastOf(signal, asked_.request().criteria()),
            .suspects = {asked_.suspects().begin(), asked_.suspects().end()},
            .rounds_step = signal.cell.layouts() > 1 ? results::kLayoutCount : 2,
            .rounds_per_build = launch > 0 ? signal.setup_seconds / 4 / launch : 0};
  }

  // Finds what changed the signal. False if it could not be checked what else that changed.
  absl::StatusOr<bool> Follow(const SeriesResult& signal) {
    SeriesProber prober(asked_.request(), signal, sought_, laboratory_);
    ASSIGN_OR_RETURN(std::vector<Found> all, Bisect(SearchFor(signal, prober), prober));
    const double whole = signal.SizeOf(sought_).estimate;
    double left = whole;
    for (const Found& found : all) left -= found.shown.size.estimate;
    bool checked = true;
    for (Found& found : all) {
      v1::Change& change = found.change;
      if (AddToKnownChange(change.range(), signal)) continue;
      *change.add_movements() = found.shown.measured() ? found.shown.series : signal.series;
      if (found.shown.measured()) change.set_share(found.shown.size.estimate / whole);
      // Two medians would give another size than the rounds do.
      if (v1::Movement& own = *change.mutable_movements(0);
          change.has_ratio() && own.before() > 0) {
        const bool is_rate = own.subject().direction() == v1::DIRECTION_HIGHER_IS_BETTER;
        own.set_after(is_rate ? own.before() * change.ratio() : own.before() / change.ratio());
      }
      change.set_unexplained(std::clamp(left / whole, 0.0, 1.0));
      ASSIGN_OR_RETURN(const ExperimentResult* direct, TestEverySeries(found, prober));
      checked = checked && !Judged(*direct, asked_.request().criteria()).empty();
      AddOtherSeries(*direct, signal, change);
      if (change.has_culprit() && !asked_.skip_evidence() &&
          conclusion_.ByteSizeLong() < kMostEvidenceBytes) {
        const ExperimentResult* own = prober.DirectTest(found.tested);
        ASSIGN_OR_RETURN(*change.mutable_evidence(),
                         CollectEvidence({RequestFor(asked_.request(), {&signal, 1},
                                                     found.tested.base(), found.tested.last()),
                                          own == nullptr ? signal : *own->Find(signal.Key()),
                                          own == nullptr ? *direct : *own},
                                         laboratory_));
      }
      *conclusion_.add_changes() = std::move(change);
    }
    return checked;
  }

  bool AddToKnownChange(const v1::Range& range, const SeriesResult& signal) {
    const auto known = std::ranges::find_if(*conclusion_.mutable_changes(), [&](const auto& one) {
      return one.range().base() == range.base() && one.range().last() == range.last();
    });
    if (known == conclusion_.mutable_changes()->end()) return false;
    const auto is_signal = [&](const v1::Movement& one) {
      return SeriesKey(one) == SeriesKey(signal.series);
    };
    if (std::ranges::none_of(known->movements(), is_signal))
      *known->add_movements() = signal.series;
    return true;
  }

  // The direct test will do if it measured them all, as for several metrics of one benchmark.
  absl::StatusOr<const ExperimentResult*> TestEverySeries(const Found& found, const SeriesProber& prober) {
    const ExperimentResult* direct = prober.DirectTest(found.tested);
    const auto has = [&](const SeriesResult& one) { return direct->Find(one.Key()) != nullptr; };
    if (direct != nullptr && std::ranges::all_of(changed_, has)) return direct;
    return laboratory_.Run(
        v1::Experiment::AIM_EXPLAIN,
        RequestFor(asked_.request(), changed_, found.tested.base(), found.tested.last()), 0);
  }

  void AddOtherSeries(const ExperimentResult& direct, const SeriesResult& signal, v1::Change& change) {
    for (const SeriesResult& whole : changed_) {
      const SeriesResult* own = direct.Find(whole.Key());
      if (own == nullptr || own->cell.status() != v1::STATUS_OK || whole.Key() == signal.Key())
        continue;
      const Size size = own->SizeOf(sought_);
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
                                                LeastOf(whole, asked_.request().criteria());
  }

  const v1::Investigation& asked_;
  Laboratory& laboratory_;
  v1::Conclusion& conclusion_;
  const std::string good_;
  const std::string bad_;
  const v1::Verdict sought_;
  const Readings changed_;
  std::map<std::string, double> explained_;  // By key, the most that the changes so far add up to.
};

}  // namespace

absl::Status Attribute(const v1::Investigation& asked, const Confirmed& confirmed,
                       const std::string& good, const std::string& bad, Laboratory& laboratory,
                       v1::Conclusion& conclusion) {
  return Inquiry(asked, confirmed, good, bad, laboratory, conclusion).Run();
}

v1::Change UncheckedChange(const Readings& left, const std::string& reason, const std::string& good,
                           const std::string& bad, Laboratory& laboratory) {
  v1::Change change;
  change.mutable_range()->set_base(good);
  change.mutable_range()->set_last(bad);
  const v1::Commits line = laboratory.LineTo(bad, {&good, 1}).value_or(v1::Commits());
  change.mutable_range()->set_first(line.commits().empty() ? bad : line.commits(0).id());
  *change.mutable_landing() = change.range();
  change.set_unchecked(true);
  change.set_reason(reason);
  if (left.front().cell.has_ratio()) change.set_ratio(left.front().cell.ratio());
  for (const SeriesResult& one : left) *change.add_movements() = one.series;
  return change;
}

}  // namespace perflab::analyzer
