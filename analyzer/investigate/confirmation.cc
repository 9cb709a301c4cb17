#include "analyzer/investigate/confirmation.h"

#include <algorithm>
#include <cmath>
#include "analyzer/history/floors.h"
#include "analyzer/matrix/options.h"
#include "model/alert_queries.h"
#include "common/protocol/time.h"
#include "model/display_text.h"
#include "common/status/status.h"
#include "common/text/glob.h"

namespace perflab::analyzer {
namespace {

// Among more series than this, those that changed are measured again before they count.
constexpr size_t kMostSeriesTrusted = 12;

class Confirmation {
 public:
  Confirmation(const v1::Investigation& asked, Laboratory& laboratory, v1::Conclusion& conclusion)
      : asked_(asked),
        laboratory_(laboratory),
        conclusion_(conclusion),
        criteria_(asked.request().criteria()),
        good_(asked.request().arms(0).revision().id()),
        bad_(asked.request().arms(1).revision().id()) {}

  absl::StatusOr<Confirmed> Run() {
    RETURN_IF_ERROR(MeasureEnds());
    if (!changed_.empty()) RETURN_IF_ERROR(Spread());
    return Confirmed{sought_, changed_, unsure_};
  }

 private:
  // A second run takes the place of the first wherever that could be wrong in a way that matters.
  absl::Status SecondOpinion(Readings& series_results) {
    const auto shows = [&](const SeriesResult& one) { return one.Shows(sought_); };
    const bool any = std::ranges::any_of(series_results, shows);
    Readings doubted;
    std::ranges::copy_if(series_results, std::back_inserter(doubted), [&](const SeriesResult& one) {
      if (any) return shows(one) && series_results.size() > kMostSeriesTrusted;
      return one.cell.inconclusive() || one.SizeOf(sought_).estimate > LeastOf(one, criteria_) / 2;
    });
    if (doubted.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const ExperimentResult* second,
        laboratory_.Run(
            v1::Experiment::AIM_CONFIRM,
            RequestFor(asked_.request(), Fitting(std::move(doubted), sought_), good_, bad_), 1));
    for (SeriesResult& reading : series_results) {
      const SeriesResult* again = second->Find(reading.Key());
      if (again != nullptr && again->cell.status() == v1::STATUS_OK) reading.cell = again->cell;
    }
    return absl::OkStatus();
  }

  // Empty if the readings rule out the change that was looked for.
  std::string DoubtOf(const Readings& series_results, const ExperimentResult& outcome) {
    std::map<std::string, double> claimed;
    for (const v1::Movement& one : asked_.finding().movements())
      claimed[SeriesKey(one)] = std::abs(std::log(one.after() / one.before()));
    size_t measured = 0;
    for (const SeriesResult& one : series_results) {
      const Size size = one.SizeOf(sought_);
      const auto claim = claimed.find(SeriesKey(one.series));
      measured += claim != claimed.end() ? 1 : 0;
      if (one.cell.inconclusive() && (size.estimate > LeastOf(one, criteria_) ||
                                      (claim != claimed.end() && size.high >= claim->second))) {
        unsure_ = {one};
        return "two paired runs could not tell whether " + one.series.subject().benchmark() +
               " changed";
      }
    }
    if (!series_results.empty() && measured >= claimed.size()) return "";
    return outcome.problem.empty() ? "not every benchmark was measured at both revisions"
                                   : outcome.problem;
  }

  absl::Status MeasureEnds() {
    ASSIGN_OR_RETURN(const ExperimentResult* first,
                     laboratory_.Run(v1::Experiment::AIM_CONFIRM, asked_.request(), 0));
    Readings series_results = Judged(*first, criteria_);
    const auto any = [&](v1::Verdict verdict) {
      return std::ranges::any_of(series_results, [&](const SeriesResult& one) { return one.Shows(verdict); });
    };
    const bool only_faster = any(v1::VERDICT_FASTER) && !any(v1::VERDICT_SLOWER);
    if (asked_.alert_id() != 0 ? asked_.kind() == v1::Alert::KIND_IMPROVEMENT
                               : only_faster && !asked_.sweep())
      sought_ = v1::VERDICT_FASTER;
    RETURN_IF_ERROR(SecondOpinion(series_results));
    Take(series_results);
    const std::string doubt = changed_.empty() ? DoubtOf(series_results, *first) : "";
    conclusion_.set_confirmation(!changed_.empty() ? v1::CONFIRMATION_CONFIRMED
                                 : doubt.empty()   ? v1::CONFIRMATION_REFUTED
                                                   : v1::CONFIRMATION_IMPOSSIBLE);
    conclusion_.set_summary(
        !doubt.empty()
            ? doubt
            : absl::StrCat("run ", first->run, " found ", changed_.size(), " of ", series_results.size(),
                           " series ", results::EnumText(sought_), " at ", results::ShortId(bad_),
                           " than at ", results::ShortId(good_)));
    return absl::OkStatus();
  }

  // Adds the series that changed, and the platforms on which surely none did.
  void Take(const Readings& series_results) {
    std::map<std::pair<std::string, std::string>, const SeriesResult*> spared;
    for (const SeriesResult& one : series_results) {
      if (one.Shows(sought_)) changed_.push_back(one);
      const auto entry =
          spared.try_emplace({one.series.machine(), one.series.configuration()}, &one);
      if (one.Shows(sought_) || one.cell.inconclusive()) entry.first->second = nullptr;
    }
    for (const auto& [platform, one] : spared) {
      if (one != nullptr) *conclusion_.add_spared() = PlacementOf(one->series);
    }
    changed_ = Fitting(std::move(changed_), sought_);
    const std::vector<v1::Movement> series = SeriesOf(changed_);
    conclusion_.mutable_movements()->Assign(series.begin(), series.end());
  }

  absl::Status Spread() {
    v1::RunRequest request = RequestFor(asked_.request(), changed_, good_, bad_);
    *request.mutable_platforms() = asked_.finding().unmeasured();
    if (request.platforms().empty()) return absl::OkStatus();
    // The search should not wait a day for a machine that is only to widen the scope.
    *request.mutable_queue_timeout() = results::ToProto(absl::Hours(1));
    request.set_recheck(true);
    ASSIGN_OR_RETURN(const ExperimentResult* outcome,
                     laboratory_.Run(v1::Experiment::AIM_SPREAD, request, 0));
    Take(Judged(*outcome, criteria_));
    return absl::OkStatus();
  }

  const v1::Investigation& asked_;
  Laboratory& laboratory_;
  v1::Conclusion& conclusion_;
  const v1::Criteria& criteria_;
  const std::string good_;
  const std::string bad_;
  v1::Verdict sought_ = v1::VERDICT_SLOWER;
  Readings changed_;
  Readings unsure_;
};

}  // namespace

absl::StatusOr<Confirmed> Confirm(const v1::Investigation& asked, Laboratory& laboratory,
                                  v1::Conclusion& conclusion) {
  return Confirmation(asked, laboratory, conclusion).Run();
}

Readings Judged(const ExperimentResult& outcome, const v1::Criteria& criteria) {
  const std::vector<std::string> metrics(criteria.metrics().begin(), criteria.metrics().end());
  Readings judged;
  std::ranges::copy_if(outcome.series_results, std::back_inserter(judged), [&](const SeriesResult& one) {
    return one.cell.status() == v1::STATUS_OK &&
           one.series.subject().direction() != v1::DIRECTION_UNSPECIFIED &&
           text::PassesFilter(metrics, one.series.subject().metric());
  });
  return judged;
}

Readings Fitting(Readings series_results, v1::Verdict sought) {
  std::ranges::stable_sort(series_results, std::greater<>(),
                           [&](const SeriesResult& one) { return one.SizeOf(sought).estimate; });
  series_results.resize(CountFitting(SeriesOf(series_results)));
  return series_results;
}

double LeastOf(const SeriesResult& reading, const v1::Criteria& criteria) {
  const v1::Subject& subject = reading.series.subject();
  // The controller has checked the criteria.
  const v1::MatrixOptions options = *CompleteOptions(OptionsOf(criteria));
  const detect::Floors floors = FloorsOf(RuleOf(options, subject.benchmark()), subject);
  const double level = reading.series.before();
  return std::log1p(
      std::max(floors.relative, level > 0 ? std::max(floors.absolute, floors.noise) / level : 0));
}

}  // namespace perflab::analyzer
