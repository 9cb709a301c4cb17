#include "analyzer/outlets/run_summary.h"

#include <ranges>
#include <set>
#include <sstream>

#include "absl/strings/str_join.h"
#include "analyzer/controller_client/matrix_reader.h"
#include "analyzer/matrix/gate.h"
#include "analyzer/report/top_benchmarks.h"
#include "common/output/quantity.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

using CommitState = CodeHost::CommitStatus::State;

constexpr size_t kMostBenchmarksInComment = 32;
// Under GitHub's limit of 65,536 characters.
constexpr size_t kLargestDetails = 60'000;

std::string DetailsOf(const v1::Matrix& matrix) {
  for (size_t count = kMostBenchmarksInComment; count > 0; count /= 2) {
    std::ostringstream details;
    output::Page page(details, output::Style::kMarkdown);
    WriteWorstBenchmarks(matrix, count, page);
    if (details.str().size() < kLargestDetails) return details.str();
  }
  return "";
}

CodeHost::CommitStatus StatusOfEnded(const v1::Run& run, const v1::Matrix& matrix) {
  if (std::ranges::count(run.jobs(), v1::STATE_FAILED, &v1::Job::state) > 0)
    return {CommitState::kError, "Some jobs failed"};
  const GateCounts counts = CountForGate({&matrix, 1});
  if (GateResultOf(counts, {}) > GateResult::kRegressed)
    return {CommitState::kError, "No verdict: " + GateSummary(counts)};
  std::set<std::string> slower;
  for (const v1::Row& row : matrix.rows()) {
    if (std::ranges::count(row.cells(), v1::VERDICT_SLOWER, &v1::Cell::verdict) > 0)
      slower.insert(row.subject().benchmark());
  }
  if (!slower.empty()) {
    const std::string ways = absl::StrJoin(std::views::reverse(counts.words_for_worse), " or ");
    return {CommitState::kFailure, absl::StrCat(model::Capitalised(ways), " in ",
                                                output::CountText(slower.size(), "benchmark"))};
  }
  std::string description =
      absl::StrCat("No benchmark was found ", counts.only_sizes ? "larger" : "slower");
  if (counts.inconclusive_worse > 0)
    description += "; " + output::CountText(counts.inconclusive_worse, "inconclusive slowdown");
  return {CommitState::kSuccess, description};
}

}  // namespace

absl::StatusOr<RunSummary> SummarizeRun(const ControllerClient& controller,
                                        const v1::Settings& settings, const v1::Run& run) {
  RunSummary summary{{CommitState::kPending, "Measuring"}};
  if (run.state() == v1::STATE_CANCELLED) {
    summary.status = {CommitState::kCancelled, "The run was cancelled"};
  } else if (model::HasEnded(run.state())) {
    v1::MatrixRequest request;
    request.mutable_run()->set_run_id(run.id());
    request.mutable_run()->set_diff(1);
    *request.mutable_options()->mutable_rules() = settings.rules();
    ASSIGN_OR_RETURN(const v1::Matrix matrix, MatrixFromLab(controller.connection(), request));
    summary.status = StatusOfEnded(run, matrix);
    summary.details = DetailsOf(matrix);
  }
  summary.verdict =
      absl::StrCat("**perflab:** ", summary.status.description, ". Run ", run.id(), " compares ",
                   run.request().pull_request().head(), " with its merge base.");
  return summary;
}

absl::Status SetCommitStatus(CodeHost& host, const v1::Run& run, const RunSummary& summary) {
  return host.SetStatus(run.request().pull_request(), "perflab/" + run.request().config().project(),
                        summary.status);
}

}  // namespace perflab::analyzer
