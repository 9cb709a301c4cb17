#include "analyzer/investigate/investigate.h"

#include <algorithm>
#include <cmath>
#include <set>
#include "analyzer/evidence/collect.h"
#include "analyzer/history/floors.h"
#include "analyzer/matrix/options.h"
#include "analyzer/matrix/verdict.h"
#include "common/config/settings.h"
#include "common/formats/result.h"
#include "common/output/quantity.h"
#include "common/results/alerts.h"
#include "common/results/looks.h"
#include "common/status/status.h"
#include "common/text/glob.h"

namespace perflab::analyzer {
namespace {

using Readings = std::vector<Reading>;

constexpr int kMostChanges = 10;
// Among more series than this, those that changed are measured again before they count.
constexpr size_t kMostSeriesTrusted = 12;
// Tells a run that follows a failure from one that a search repeats.
constexpr int kAfterFailedRun = 100;

std::vector<v1::Movement> SeriesOf(const Readings& readings) {
  std::vector<v1::Movement> series;
  std::ranges::transform(readings, std::back_inserter(series), &Reading::series);
  return series;
}

class Inquiry : private Prober {
 public:
  Inquiry(const v1::Investigation& asked, Laboratory& laboratory, v1::Conclusion& conclusion)
      : asked_(asked),
        laboratory_(laboratory),
        conclusion_(conclusion),
        options_(*CompleteOptions(OptionsOf(asked.request().criteria()))),
        good_(asked.request().arms(0).revision().id()),
        bad_(asked.request().arms(1).revision().id()) {}

  absl::Status Run() {
    RETURN_IF_ERROR(Confirm());
    if (changed_.empty()) {
      if (!unsure_.empty() && asked_.alert_id() == 0)
        LeaveUnchecked(unsure_, conclusion_.summary());
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Spread());
    if (asked_.finding().creep()) return absl::OkStatus();
    for (Readings left = changed_; !left.empty();) {
      signal_ = std::ranges::min(left, {}, [&](const Reading& one) { return CostOf(one); });
      ASSIGN_OR_RETURN(const bool checked, Follow());
      std::erase_if(left, [&](const Reading& one) {
        return one.Key() == signal_.Key() || IsAccountedFor(one);
      });
      if (!left.empty() && (!checked || conclusion_.changes_size() >= kMostChanges))
        LeaveUnchecked(std::exchange(left, {}),
                       "the experiments stopped before these series were checked");
    }
    return absl::OkStatus();
  }

 private:
  // The size of the smallest change that counts in this series.
  double LeastOf(const Reading& reading) const {
    const v1::Subject& subject = reading.series.subject();
    const detect::Floors floors = FloorsOf(RuleOf(options_, subject.benchmark()), subject);
    const double level = reading.series.before();
    return std::log1p(
        std::max(floors.relative, level > 0 ? std::max(floors.absolute, floors.noise) / level : 0));
  }

  // Times first, as they are what people ask about; then by the seconds that one step would take.
  std::tuple<bool, double> CostOf(const Reading& reading) const {
    const Size size = reading.SizeOf(sought_);
    const double blur = (size.high - size.low) / size.estimate;
    const double rounds =
        std::max<double>(results::kLooks.front(), reading.cell.base_count() * blur * blur);
    return {reading.series.subject().metric() != formats::kTime,
            reading.setup_seconds / 2 + 2 * rounds * reading.cell.launch_seconds()};
  }

  v1::RunRequest RequestFor(const Readings& readings, const std::string& base,
                            const std::string& diff) const {
    v1::RunRequest request = asked_.request();
    NarrowTo(SeriesOf(readings), request);
    std::set<std::string> suites;
    for (const Reading& one : readings) suites.insert(one.suites.begin(), one.suites.end());
    request.mutable_suites()->Assign(suites.begin(), suites.end());
    for (int arm = 0; arm < 2; ++arm) {
      const std::string& id = arm == 0 ? base : diff;
      v1::Revision& revision = *request.mutable_arms(arm)->mutable_revision();
      if (revision.id() == id) continue;
      revision.Clear();
      revision.set_id(id);
    }
    return request;
  }

  // Those that were measured, of the metrics that were asked about.
  Readings Judged(const Outcome& outcome) const {
    const std::vector<std::string> metrics(options_.metrics().begin(), options_.metrics().end());
    Readings judged;
    std::ranges::copy_if(outcome.readings, std::back_inserter(judged), [&](const Reading& one) {
      return one.cell.status() == v1::STATUS_OK &&
             one.series.subject().direction() != v1::DIRECTION_UNSPECIFIED &&
             text::PassesFilter(metrics, one.series.subject().metric());
    });
    return judged;
  }

  // Largest first, and no more than fit a request.
  Readings Fitting(Readings readings) const {
    std::ranges::stable_sort(readings, std::greater<>(),
                             [&](const Reading& one) { return one.SizeOf(sought_).estimate; });
    readings.resize(CountFitting(SeriesOf(readings)));
    return readings;
  }

  // A second run takes the place of the first wherever that could be wrong in a way that matters.
  absl::Status SecondOpinion(Readings& readings) {
    const auto shows = [&](const Reading& one) { return one.Shows(sought_); };
    const bool any = std::ranges::any_of(readings, shows);
    Readings doubted;
    std::ranges::copy_if(readings, std::back_inserter(doubted), [&](const Reading& one) {
      if (any) return shows(one) && readings.size() > kMostSeriesTrusted;
      return one.cell.inconclusive() || one.SizeOf(sought_).estimate > LeastOf(one) / 2;
    });
    if (doubted.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Outcome* second,
                     laboratory_.Run(v1::Experiment::AIM_CONFIRM,
                                     RequestFor(Fitting(std::move(doubted)), good_, bad_), 1));
    for (Reading& reading : readings) {
      const Reading* again = second->Find(reading.Key());
      if (again != nullptr && again->cell.status() == v1::STATUS_OK) reading.cell = again->cell;
    }
    return absl::OkStatus();
  }

  // Empty if the readings rule out the change that was looked for.
  std::string DoubtOf(const Readings& readings, const Outcome& outcome) {
    std::map<std::string, double> claimed;
    for (const v1::Movement& one : asked_.finding().movements())
      claimed[SeriesKey(one)] = std::abs(std::log(one.after() / one.before()));
    size_t measured = 0;
    for (const Reading& one : readings) {
      const Size size = one.SizeOf(sought_);
      const auto claim = claimed.find(SeriesKey(one.series));
      measured += claim != claimed.end() ? 1 : 0;
      if (one.cell.inconclusive() && (size.estimate > LeastOf(one) ||
                                      (claim != claimed.end() && size.high >= claim->second))) {
        unsure_ = {one};
        return "two paired runs could not tell whether " + one.series.subject().benchmark() +
               " changed";
      }
    }
    if (!readings.empty() && measured >= claimed.size()) return "";
    return outcome.problem.empty() ? "not every benchmark was measured at both revisions"
                                   : outcome.problem;
  }

  absl::Status Confirm() {
    ASSIGN_OR_RETURN(const Outcome* first,
                     laboratory_.Run(v1::Experiment::AIM_CONFIRM, asked_.request(), 0));
    Readings readings = Judged(*first);
    const auto any = [&](v1::Verdict verdict) {
      return std::ranges::any_of(readings, [&](const Reading& one) { return one.Shows(verdict); });
    };
    const bool only_faster = any(v1::VERDICT_FASTER) && !any(v1::VERDICT_SLOWER);
    if (asked_.alert_id() != 0 ? asked_.kind() == v1::Alert::KIND_IMPROVEMENT : only_faster)
      sought_ = v1::VERDICT_FASTER;
    RETURN_IF_ERROR(SecondOpinion(readings));
    Take(readings);
    const std::string doubt = changed_.empty() ? DoubtOf(readings, *first) : "";
    conclusion_.set_confirmation(!changed_.empty() ? v1::CONFIRMATION_CONFIRMED
                                 : doubt.empty()   ? v1::CONFIRMATION_REFUTED
                                                   : v1::CONFIRMATION_IMPOSSIBLE);
    conclusion_.set_summary(
        !doubt.empty()
            ? doubt
            : absl::StrCat("run ", first->run, " found ", changed_.size(), " of ", readings.size(),
                           " series ", results::WordOf(sought_), " at ", results::ShortId(bad_),
                           " than at ", results::ShortId(good_)));
    return absl::OkStatus();
  }

  // Adds the series that changed, and the platforms on which surely none did.
  void Take(const Readings& readings) {
    std::map<std::pair<std::string, std::string>, const Reading*> spared;
    for (const Reading& one : readings) {
      if (one.Shows(sought_)) changed_.push_back(one);
      const auto entry =
          spared.try_emplace({one.series.machine(), one.series.configuration()}, &one);
      if (one.Shows(sought_) || one.cell.inconclusive()) entry.first->second = nullptr;
    }
    for (const auto& [platform, one] : spared) {
      if (one != nullptr) *conclusion_.add_spared() = PlacementOf(one->series);
    }
    changed_ = Fitting(std::move(changed_));
    const std::vector<v1::Movement> series = SeriesOf(changed_);
    conclusion_.mutable_movements()->Assign(series.begin(), series.end());
  }

  absl::Status Spread() {
    v1::RunRequest request = RequestFor(changed_, good_, bad_);
    *request.mutable_platforms() = asked_.finding().unmeasured();
    if (request.platforms().empty()) return absl::OkStatus();
    // The search should not wait a day for a machine that is only to widen the scope.
    *request.mutable_queue_timeout() = results::ToProto(absl::Hours(1));
    request.set_recheck(true);
    ASSIGN_OR_RETURN(const Outcome* outcome,
                     laboratory_.Run(v1::Experiment::AIM_SPREAD, request, 0));
    Take(Judged(*outcome));
    return absl::OkStatus();
  }

  Shown ShownBy(const Reading& reading) const {
    return {reading.Shows(sought_) ? Shown::Kind::kChanged : Shown::Kind::kUnchanged,
            reading.SizeOf(sought_),
            reading.cell.has_ratio() ? std::optional(reading.cell.ratio()) : std::nullopt};
  }

  absl::StatusOr<Shown> Ask(const Question& question) override {
    v1::RunRequest request = RequestFor({signal_}, question.base, question.diff);
    if (question.expected) {
      v1::Criteria& criteria = *request.mutable_criteria();
      *criteria.mutable_rules() = config::DirectionRules(criteria.rules());
      criteria.mutable_threshold()->set_relative(std::expm1(*question.expected / 2));
      criteria.mutable_noise()->set_nanoseconds(0);
    }
    Shown shown;
    for (const int repeat : {question.repeat, question.repeat + kAfterFailedRun}) {
      ASSIGN_OR_RETURN(const Outcome* outcome, laboratory_.Run(question.aim, request, repeat));
      const Reading* reading = outcome->Find(signal_.Key());
      if (reading != nullptr && reading->cell.status() == v1::STATUS_OK) return ShownBy(*reading);
      shown.why = outcome->problem.empty() ? "one side lacks the benchmark" : outcome->problem;
      if (outcome->diff_failed || (reading != nullptr && outcome->problem.empty())) {
        shown.kind = Shown::Kind::kUntestable;
        break;
      }
    }
    return shown;
  }

  absl::StatusOr<std::vector<v1::Revision>> LineTo(const std::string& last,
                                                   std::span<const std::string> known) override {
    return laboratory_.LineTo(last, known);
  }

  void Suspect(const v1::Range& range, size_t commits) override {
    laboratory_.Suspect(range, commits);
  }

  // Finds what changed the signal. False if it could not be checked what else that changed.
  absl::StatusOr<bool> Follow() {
    ASSIGN_OR_RETURN(std::vector<v1::Change> changes,
                     Bisect({good_,
                             bad_,
                             ShownBy(signal_),
                             LeastOf(signal_),
                             {asked_.suspects().begin(), asked_.suspects().end()}},
                            *this));
    bool checked = true;
    for (v1::Change& change : changes) {
      const v1::Range& range = change.range();
      const auto known = std::ranges::find_if(*conclusion_.mutable_changes(), [&](const auto& one) {
        return one.range().base() == range.base() && one.range().last() == range.last();
      });
      if (known != conclusion_.mutable_changes()->end()) {
        const auto is_signal = [&](const v1::Movement& one) {
          return SeriesKey(one) == SeriesKey(signal_.series);
        };
        if (std::ranges::none_of(known->movements(), is_signal))
          *known->add_movements() = signal_.series;
        continue;
      }
      ASSIGN_OR_RETURN(const Outcome* direct,
                       laboratory_.Run(v1::Experiment::AIM_EXPLAIN,
                                       RequestFor(changed_, range.base(), range.last()), 0));
      checked = checked && !Judged(*direct).empty();
      Explain(*direct, change);
      if (change.has_culprit() && !asked_.skip_evidence()) {
        ASSIGN_OR_RETURN(
            *change.mutable_evidence(),
            CollectEvidence({RequestFor({signal_}, range.base(), range.last()), signal_,
                             change.has_ratio() ? change.ratio() : 1, *direct},
                            laboratory_));
      }
      *conclusion_.add_changes() = std::move(change);
    }
    return checked;
  }

  void Explain(const Outcome& direct, v1::Change& change) {
    *change.add_movements() = signal_.series;
    for (const Reading& whole : changed_) {
      const Reading* own = direct.Find(whole.Key());
      if (own == nullptr || own->cell.status() != v1::STATUS_OK) continue;
      const Size size = own->SizeOf(sought_);
      if (whole.Key() == signal_.Key()) {
        *change.mutable_movements(0) = own->series;
      } else if (own->Shows(sought_) || size.estimate > whole.SizeOf(sought_).estimate / 2) {
        *change.add_movements() = own->series;
        explained_[whole.Key()] += size.high;
      }
    }
  }

  // True unless what is surely left of its change would count on its own.
  bool IsAccountedFor(const Reading& whole) const {
    const auto explained = explained_.find(whole.Key());
    return explained != explained_.end() &&
           whole.SizeOf(sought_).low - explained->second < LeastOf(whole);
  }

  void LeaveUnchecked(const Readings& left, const std::string& reason) {
    v1::Change& change = *conclusion_.add_changes();
    change.mutable_range()->set_base(good_);
    change.mutable_range()->set_last(bad_);
    const auto line = LineTo(bad_, {&good_, 1});
    change.mutable_range()->set_first(line.ok() && !line->empty() ? line->front().id() : bad_);
    *change.mutable_landing() = change.range();
    change.set_unchecked(true);
    change.set_reason(reason);
    if (left.front().cell.has_ratio()) change.set_ratio(left.front().cell.ratio());
    for (const Reading& one : left) *change.add_movements() = one.series;
  }

  const v1::Investigation& asked_;
  Laboratory& laboratory_;
  v1::Conclusion& conclusion_;
  const v1::MatrixOptions options_;
  const std::string good_;
  const std::string bad_;
  v1::Verdict sought_ = v1::VERDICT_SLOWER;
  Readings changed_;                         // Between the two ends, largest first.
  Readings unsure_;                          // If none changed: one that may have.
  Reading signal_;                           // The one of them that is being followed.
  std::map<std::string, double> explained_;  // By key, the most that the changes so far add up to.
};

}  // namespace

absl::Status Investigate(const v1::Investigation& asked, Laboratory& laboratory,
                         v1::Conclusion& conclusion) {
  return Inquiry(asked, laboratory, conclusion).Run();
}

}  // namespace perflab::analyzer
