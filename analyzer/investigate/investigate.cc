#include "analyzer/investigate/investigate.h"

#include <algorithm>
#include <cmath>
#include "analyzer/evidence/collect.h"
#include "analyzer/investigate/confirmation.h"
#include "analyzer/investigate/explain.h"
#include "analyzer/investigate/series_prober.h"
#include "common/formats/result.h"
#include "common/results/looks.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

constexpr int kMostChanges = 10;
constexpr int kMostPartsSwept = 64;

// Attributes to commits the series that changed between two of them.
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
      const Reading signal =
          std::ranges::min(left, {}, [&](const Reading& one) { return CostOf(one); });
      ASSIGN_OR_RETURN(const bool checked, Follow(signal));
      std::erase_if(left, [&](const Reading& one) {
        return one.Key() == signal.Key() || IsAccountedFor(one);
      });
      if (!left.empty() && (!checked || conclusion_.changes_size() >= kMostChanges))
        LeaveUnchecked(std::exchange(left, {}),
                       "the experiments stopped before these series were checked");
    }
    return absl::OkStatus();
  }

  void LeaveUnchecked(const Readings& left, const std::string& reason) {
    v1::Change& change = *conclusion_.add_changes();
    change.mutable_range()->set_base(good_);
    change.mutable_range()->set_last(bad_);
    const v1::Commits line = laboratory_.LineTo(bad_, {&good_, 1}).value_or(v1::Commits());
    change.mutable_range()->set_first(line.commits().empty() ? bad_ : line.commits(0).id());
    *change.mutable_landing() = change.range();
    change.set_unchecked(true);
    change.set_reason(reason);
    if (left.front().cell.has_ratio()) change.set_ratio(left.front().cell.ratio());
    for (const Reading& one : left) *change.add_movements() = one.series;
  }

 private:
  // Times first, as they are what people ask about; then by the seconds that one step would take.
  std::tuple<bool, double> CostOf(const Reading& reading) const {
    const Size size = reading.SizeOf(sought_);
    const double blur = (size.high - size.low) / size.estimate;
    const double rounds =
        std::max<double>(results::kLooks.front(), reading.cell.base_count() * blur * blur);
    return {reading.series.subject().metric() != formats::kTime,
            reading.setup_seconds / 2 + 2 * rounds * reading.cell.launch_seconds()};
  }

  Search SearchFor(const Reading& signal, const SeriesProber& prober) const {
    const double launch = signal.cell.launch_seconds();
    return {.good = good_,
            .bad = bad_,
            .whole = prober.ShownBy(signal),
            .least = LeastOf(signal, asked_.request().criteria()),
            .suspects = {asked_.suspects().begin(), asked_.suspects().end()},
            .rounds_step = signal.cell.layouts() > 1 ? results::kLayouts : 2,
            .rounds_per_build = launch > 0 ? signal.setup_seconds / 4 / launch : 0};
  }

  // Finds what changed the signal. False if it could not be checked what else that changed.
  absl::StatusOr<bool> Follow(const Reading& signal) {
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
      ASSIGN_OR_RETURN(const Outcome* direct, TestEverySeries(found, prober));
      checked = checked && !Judged(*direct, asked_.request().criteria()).empty();
      AddOtherSeries(*direct, signal, change);
      if (change.has_culprit() && !asked_.skip_evidence() &&
          conclusion_.ByteSizeLong() < kMostEvidenceBytes) {
        const Outcome* own = prober.DirectTest(found.tested);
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

  bool AddToKnownChange(const v1::Range& range, const Reading& signal) {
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
  absl::StatusOr<const Outcome*> TestEverySeries(const Found& found, const SeriesProber& prober) {
    const Outcome* direct = prober.DirectTest(found.tested);
    const auto has = [&](const Reading& one) { return direct->Find(one.Key()) != nullptr; };
    if (direct != nullptr && std::ranges::all_of(changed_, has)) return direct;
    return laboratory_.Run(
        v1::Experiment::AIM_EXPLAIN,
        RequestFor(asked_.request(), changed_, found.tested.base(), found.tested.last()), 0);
  }

  void AddOtherSeries(const Outcome& direct, const Reading& signal, v1::Change& change) {
    for (const Reading& whole : changed_) {
      const Reading* own = direct.Find(whole.Key());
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
  bool IsAccountedFor(const Reading& whole) const {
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

// Measures the line in parts, and searches each that got slower. Gives whether it got to the end.
absl::StatusOr<bool> Sweep(const v1::Investigation& asked, Laboratory& laboratory,
                           v1::Conclusion& conclusion) {
  std::string good = asked.request().arms(0).revision().id();
  ASSIGN_OR_RETURN(const v1::Commits line,
                   laboratory.LineTo(asked.request().arms(1).revision().id(), {&good, 1}));
  std::vector<std::string> ends;
  for (const v1::Revision& commit : line.commits()) {
    if (std::ranges::count(line.empty(), commit.id()) == 0 &&
        std::ranges::count(line.documents(), commit.id()) == 0)
      ends.push_back(commit.id());
  }
  const size_t parts = std::min<size_t>(ends.size(), kMostPartsSwept);
  for (size_t part = 1; part <= parts; ++part) {
    if (conclusion.changes_size() >= kMostChanges) return false;
    const std::string& bad = ends[part * ends.size() / parts - 1];
    ASSIGN_OR_RETURN(
        const Outcome* outcome,
        laboratory.Run(v1::Experiment::AIM_SWEEP, Between(asked.request(), good, bad), 0));
    Readings readings = Judged(*outcome, asked.request().criteria());
    if (outcome->over_budget) return false;
    // The next part then starts where this one did.
    if (readings.empty()) continue;
    std::erase_if(readings, [](const Reading& one) { return !one.Shows(v1::VERDICT_SLOWER); });
    RETURN_IF_ERROR(Inquiry(asked, {.changed = Fitting(std::move(readings), v1::VERDICT_SLOWER)},
                            good, bad, laboratory, conclusion)
                        .Run());
    good = bad;
  }
  return true;
}

}  // namespace

absl::Status Investigate(const v1::Investigation& asked, Laboratory& laboratory,
                         v1::Conclusion& conclusion) {
  if (asked.explain()) return Explain(asked, laboratory, conclusion);
  ASSIGN_OR_RETURN(const Confirmed ends, Confirm(asked, laboratory, conclusion));
  if (asked.sweep() &&
      (conclusion.confirmation() != v1::CONFIRMATION_IMPOSSIBLE || !ends.unsure.empty())) {
    ASSIGN_OR_RETURN(const bool whole, Sweep(asked, laboratory, conclusion));
    // Among so many parts, some look slower by chance.
    auto& changes = *conclusion.mutable_changes();
    changes.erase(
        std::remove_if(changes.begin(), changes.end(),
                       [](const v1::Change& one) { return one.reason() == kNotBorneOut; }),
        changes.end());
    ShareOutWhole(ends.changed, conclusion);
    absl::StrAppend(
        conclusion.mutable_summary(),
        whole ? "; a sweep of the range found " : "; a sweep stopped short, having found ",
        changes.size(), changes.size() == 1 ? " loss" : " losses");
    if (!changes.empty()) conclusion.set_confirmation(v1::CONFIRMATION_CONFIRMED);
    // A drift is under the threshold in every part.
    if (!changes.empty() || !whole) return absl::OkStatus();
  }
  Inquiry inquiry(asked, ends, asked.request().arms(0).revision().id(),
                  asked.request().arms(1).revision().id(), laboratory, conclusion);
  if (!ends.unsure.empty() && asked.alert_id() == 0)
    inquiry.LeaveUnchecked(ends.unsure, conclusion.summary());
  return asked.finding().creep() ? absl::OkStatus() : inquiry.Run();
}

}  // namespace perflab::analyzer
