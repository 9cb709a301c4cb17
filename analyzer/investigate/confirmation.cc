#include "analyzer/investigate/confirmation.h"

#include <algorithm>
#include <cmath>
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/history/floors.h"
#include "analyzer/matrix/options.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/text/glob.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

// Among more series than this, those that changed are measured again before they count.
constexpr size_t kMostSeriesTrusted = 12;

class Confirmation {
 public:
  Confirmation(const v1::Investigation& asked, ExperimentRunner& runner, v1::Conclusion& conclusion)
      : asked_(asked),
        runner_(runner),
        conclusion_(conclusion),
        criteria_(asked.request().criteria()),
        good_(asked.request().arms(0).revision().id()),
        bad_(asked.request().arms(1).revision().id()) {}

  absl::StatusOr<ConfirmedSeries> Run() {
    RETURN_IF_ERROR(MeasureEnds());
    if (!changed_.empty()) RETURN_IF_ERROR(MeasureOtherPlatforms());
    return ConfirmedSeries{sought_, changed_, unsure_};
  }

 private:
  // A second run takes the place of the first wherever that could be wrong in a way that matters.
  absl::Status RemeasureDoubtful(SeriesResults& series_results) {
    const auto shows = [&](const SeriesResult& one) { return one.Shows(sought_); };
    const bool any = std::ranges::any_of(series_results, shows);
    SeriesResults doubted;
    std::ranges::copy_if(series_results, std::back_inserter(doubted), [&](const SeriesResult& one) {
      if (any) return shows(one) && series_results.size() > kMostSeriesTrusted;
      return one.cell.inconclusive() ||
             one.SizeOf(sought_).estimate > ThresholdSizeOf(one, criteria_) / 2;
    });
    if (doubted.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const ExperimentResult* second,
        runner_.Run(
            v1::Experiment::AIM_CONFIRM,
            RequestFor(asked_.request(), LargestThatFit(std::move(doubted), sought_), good_, bad_),
            1));
    for (SeriesResult& series_result : series_results) {
      const SeriesResult* again = second->Find(series_result.Key());
      if (again != nullptr && again->cell.status() == v1::STATUS_OK)
        series_result.cell = again->cell;
    }
    return absl::OkStatus();
  }

  // Empty if the results rule out the change that was looked for.
  std::string ReasonForDoubt(const SeriesResults& series_results, const ExperimentResult& result) {
    std::map<std::string, double> alerted_sizes;
    for (const v1::Movement& one : asked_.finding().movements())
      alerted_sizes[SeriesKey(one)] = std::abs(std::log(one.after() / one.before()));
    size_t measured = 0;
    for (const SeriesResult& one : series_results) {
      const ChangeSize size = one.SizeOf(sought_);
      const auto alerted = alerted_sizes.find(SeriesKey(one.series));
      if (alerted != alerted_sizes.end()) ++measured;
      if (!one.cell.inconclusive()) continue;
      const bool allows_alerted_size =
          alerted != alerted_sizes.end() && size.high >= alerted->second;
      if (size.estimate > ThresholdSizeOf(one, criteria_) || allows_alerted_size) {
        unsure_ = {one};
        return "two paired runs could not tell whether " + one.series.subject().benchmark() +
               " changed";
      }
    }
    if (!series_results.empty() && measured >= alerted_sizes.size()) return "";
    return result.problem.empty() ? "not every benchmark was measured at both revisions"
                                  : result.problem;
  }

  // An alert says what to look for. Otherwise it is a loss, unless there are only gains.
  v1::Verdict SoughtVerdict(const SeriesResults& series_results) const {
    if (asked_.alert_id() != 0)
      return asked_.kind() == v1::Alert::KIND_IMPROVEMENT ? v1::VERDICT_FASTER : v1::VERDICT_SLOWER;
    const auto any = [&](v1::Verdict verdict) {
      return std::ranges::any_of(series_results,
                                 [&](const SeriesResult& one) { return one.Shows(verdict); });
    };
    const bool only_faster = any(v1::VERDICT_FASTER) && !any(v1::VERDICT_SLOWER);
    return only_faster && !asked_.sweep() ? v1::VERDICT_FASTER : v1::VERDICT_SLOWER;
  }

  absl::Status MeasureEnds() {
    ASSIGN_OR_RETURN(const ExperimentResult* first,
                     runner_.Run(v1::Experiment::AIM_CONFIRM, asked_.request(), 0));
    SeriesResults series_results = ComparableSeries(*first, criteria_);
    sought_ = SoughtVerdict(series_results);
    RETURN_IF_ERROR(RemeasureDoubtful(series_results));
    AddChanged(series_results);
    const std::string doubt = changed_.empty() ? ReasonForDoubt(series_results, *first) : "";
    if (!doubt.empty()) {
      conclusion_.set_confirmation(v1::CONFIRMATION_IMPOSSIBLE);
      conclusion_.set_summary(doubt);
      return absl::OkStatus();
    }
    conclusion_.set_confirmation(changed_.empty() ? v1::CONFIRMATION_REFUTED
                                                  : v1::CONFIRMATION_CONFIRMED);
    conclusion_.set_summary(absl::StrCat("run ", first->run, " found ", changed_.size(), " of ",
                                         series_results.size(), " series ",
                                         model::EnumText(sought_), " at ", model::ShortId(bad_),
                                         " than at ", model::ShortId(good_)));
    return absl::OkStatus();
  }

  // Adds the series that changed, and the platforms on which surely none did.
  void AddChanged(const SeriesResults& series_results) {
    std::map<std::pair<std::string, std::string>, const SeriesResult*> spared;
    for (const SeriesResult& one : series_results) {
      if (one.Shows(sought_)) changed_.push_back(one);
      const std::pair platform(one.series.machine(), one.series.configuration());
      spared.try_emplace(platform, &one);
      if (one.Shows(sought_) || one.cell.inconclusive()) spared[platform] = nullptr;
    }
    for (const auto& [platform, one] : spared) {
      if (one != nullptr) *conclusion_.add_spared() = PlacementOf(one->series);
    }
    changed_ = LargestThatFit(std::move(changed_), sought_);
    const std::vector<v1::Movement> series = SeriesOf(changed_);
    conclusion_.mutable_movements()->Assign(series.begin(), series.end());
  }

  absl::Status MeasureOtherPlatforms() {
    v1::RunRequest request = RequestFor(asked_.request(), changed_, good_, bad_);
    *request.mutable_platforms() = asked_.finding().unmeasured();
    if (request.platforms().empty()) return absl::OkStatus();
    // The search should not wait a day for a machine that is only to widen the scope.
    *request.mutable_queue_timeout() = protocol::ToProto(absl::Hours(1));
    request.set_recheck(true);
    ASSIGN_OR_RETURN(const ExperimentResult* result,
                     runner_.Run(v1::Experiment::AIM_SPREAD, request, 0));
    AddChanged(ComparableSeries(*result, criteria_));
    return absl::OkStatus();
  }

  const v1::Investigation& asked_;
  ExperimentRunner& runner_;
  v1::Conclusion& conclusion_;
  const v1::Criteria& criteria_;
  const std::string good_;
  const std::string bad_;
  v1::Verdict sought_ = v1::VERDICT_SLOWER;
  SeriesResults changed_;
  SeriesResults unsure_;
};

}  // namespace

absl::StatusOr<ConfirmedSeries> Confirm(const v1::Investigation& asked, ExperimentRunner& runner,
                                        v1::Conclusion& conclusion) {
  return Confirmation(asked, runner, conclusion).Run();
}

SeriesResults ComparableSeries(const ExperimentResult& result, const v1::Criteria& criteria) {
  const std::vector<std::string> metrics(criteria.metrics().begin(), criteria.metrics().end());
  SeriesResults judged;
  std::ranges::copy_if(result.series_results, std::back_inserter(judged),
                       [&](const SeriesResult& one) {
                         return one.cell.status() == v1::STATUS_OK &&
                                one.series.subject().direction() != v1::DIRECTION_UNSPECIFIED &&
                                text::PassesFilter(metrics, one.series.subject().metric());
                       });
  return judged;
}

SeriesResults LargestThatFit(SeriesResults series_results, v1::Verdict sought) {
  std::ranges::stable_sort(series_results, std::greater<>(),
                           [&](const SeriesResult& one) { return one.SizeOf(sought).estimate; });
  series_results.resize(CountFitting(SeriesOf(series_results)));
  return series_results;
}

double ThresholdSizeOf(const SeriesResult& series_result, const v1::Criteria& criteria) {
  const v1::Subject& subject = series_result.series.subject();
  // The controller has checked the criteria.
  const v1::MatrixOptions options = *CompleteOptions(OptionsOf(criteria));
  const detect::Floors floors = FloorsOf(RuleOf(options, subject.benchmark()), subject);
  const double level = series_result.series.before();
  const double absolute_share = level > 0 ? std::max(floors.absolute, floors.noise) / level : 0;
  return std::log1p(std::max(floors.relative, absolute_share));
}

}  // namespace perflab::analyzer
