#include "analyzer/investigate/explain.h"

#include <algorithm>
#include <cmath>
#include <set>
#include "analyzer/evidence/collect.h"
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/investigate/confirmation.h"
#include "common/output/quantity.h"
#include "common/status/status.h"
#include "formats/core/result.h"
#include "model/instruction_counts.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostExplained = 8;

bool IsMainMetric(const SeriesResult& one) {
  return formats::IsSpeed(one.series.subject().metric()) ||
         model::IsInstructionCount(one.series.subject());
}

// One series for each benchmark and platform: losses first, then gains, each by size.
SeriesResults OnePerBenchmark(SeriesResults series_results) {
  std::ranges::stable_sort(series_results, std::greater<>(), [](const SeriesResult& one) {
    return std::tuple(one.HasChanged(), IsMainMetric(one), one.Shows(v1::VERDICT_SLOWER),
                      std::abs(one.SizeOf(v1::VERDICT_SLOWER).estimate));
  });
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  SeriesResults chosen;
  std::ranges::copy_if(series_results, std::back_inserter(chosen), [&](const SeriesResult& one) {
    const v1::Movement& series = one.series;
    return seen.emplace(series.subject().benchmark(), series.machine(), series.configuration())
        .second;
  });
  return chosen;
}

std::string ExplanationSummary(size_t changed, size_t benchmarks) {
  std::string summary =
      absl::StrCat(changed, " of ", output::CountText(benchmarks, "benchmark"), " changed");
  if (changed > kMostExplained)
    absl::StrAppend(&summary, ", and the first ", kMostExplained, " are explained");
  if (changed == 0 && benchmarks > 1) summary += ", and the one that moved most is explained";
  return summary;
}

}  // namespace

absl::Status Explain(const v1::Investigation& asked, ExperimentRunner& runner,
                     v1::Conclusion& conclusion) {
  const v1::RunRequest& request = asked.request();
  if (request.arms(0).revision().id() == request.arms(1).revision().id() &&
      request.arms(0).configuration() == request.arms(1).configuration()) {
    conclusion.set_confirmation(v1::CONFIRMATION_REFUTED);
    conclusion.set_summary("both sides are the same revision, so there is nothing to explain");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const ExperimentResult* result,
                   runner.Run(v1::Experiment::AIM_CONFIRM, request, 0));
  SeriesResults series_results = OnePerBenchmark(ComparableSeries(*result, request.criteria()));
  if (series_results.empty()) {
    conclusion.set_confirmation(v1::CONFIRMATION_IMPOSSIBLE);
    conclusion.set_summary(result->problem.empty() ? "no benchmark was measured on both sides"
                                                   : result->problem);
    return absl::OkStatus();
  }
  const size_t changed = std::ranges::count_if(series_results, &SeriesResult::HasChanged);
  conclusion.set_confirmation(changed > 0 ? v1::CONFIRMATION_CONFIRMED : v1::CONFIRMATION_REFUTED);
  conclusion.set_summary(ExplanationSummary(changed, series_results.size()));
  series_results.resize(std::clamp<size_t>(changed, 1, kMostExplained));
  for (const SeriesResult& series_result : series_results) {
    if (conclusion.ByteSizeLong() >= kMostEvidenceBytes) break;
    const v1::RunRequest narrowed =
        RequestFor(request, {&series_result, 1}, request.arms(0).revision().id(),
                   request.arms(1).revision().id());
    ASSIGN_OR_RETURN(v1::Evidence evidence,
                     CollectEvidence({narrowed, series_result, *result}, runner));
    *conclusion.add_explanations() = std::move(evidence);
    *conclusion.add_movements() = series_result.series;
  }
  return absl::OkStatus();
}

}  // namespace perflab::analyzer
