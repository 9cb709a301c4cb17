#include "cli/client/investigations.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "cli/command_line/console.h"
#include "cli/display/investigation_progress.h"
#include "cli/display/run_failures.h"
#include "common/protocol/backoff.h"
#include "common/system/stop.h"
#include "model/fetch_error.h"

namespace perflab::cli {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(250);

v1::InvestigationId InvestigationIdOf(uint64_t id) {
  v1::InvestigationId named;
  named.set_id(id);
  return named;
}

}  // namespace

absl::StatusOr<v1::Investigation> StartOnceFetched(const LabClient& lab,
                                                   const v1::Investigation& asked) {
  constexpr absl::Duration kFetchTimeout = absl::Seconds(30);
  const absl::Time first = absl::Now();
  for (uint32_t failures = 1;; ++failures) {
    absl::StatusOr<v1::Investigation> started =
        lab.controller().Call(&TrackingStub::StartInvestigation, asked, rpc::kBulkCallTimeout);
    if (!model::IsFetchError(started.status())) return started;
    if (absl::Now() - first > kFetchTimeout)
      return Failure("gave up: ", started.status().message());
    if (failures == 1) Warn(absl::StrCat(started.status().message(), "\nIt is trying again."));
    absl::SleepFor(protocol::Backoff(failures, absl::Seconds(1), kFetchTimeout));
  }
}

absl::StatusOr<v1::Investigation> WaitForInvestigation(const LabClient& lab, uint64_t id,
                                                       bool cancel_on_stop) {
  system::CatchStopSignals();
  v1::Investigation latest;
  InvestigationProgressDisplay display;
  absl::Status followed = lab.FollowAcrossRestarts([&](grpc::ClientContext&) {
    do {
      ASSIGN_OR_RETURN(
          latest, lab.controller().Call(&TrackingStub::GetInvestigation, InvestigationIdOf(id)));
      display.Show(latest);
      if (latest.state() != v1::STATE_RUNNING) return absl::OkStatus();
    } while (!system::WaitForStop(kPollInterval));
    return absl::CancelledError("stopped");
  });
  if (followed.ok()) return latest;
  if (cancel_on_stop && system::StopRequested()) return CancelInvestigation(lab, id);
  if (absl::IsNotFound(followed)) return followed;
  return absl::UnavailableError(absl::StrCat(followed.message(), "\nThe investigation goes on; ",
                                             "`perflab ", latest.explain() ? "explain" : "bisect",
                                             " --attach ", id, "` waits for it again."));
}

absl::StatusOr<v1::Investigation> CancelInvestigation(const LabClient& lab, uint64_t id) {
  return lab.controller().Call(&TrackingStub::CancelInvestigation, InvestigationIdOf(id));
}

absl::StatusOr<bool> ReportLabFailures(const LabClient& lab, const v1::Investigation& ended) {
  const bool undecided = std::ranges::any_of(ended.conclusion().changes(),
                                             [](const auto& one) { return !one.has_culprit(); });
  bool failed = false;
  for (const v1::Experiment& experiment : ended.experiments()) {
    const bool confirms = experiment.aim() == v1::Experiment::AIM_CONFIRM;
    if (experiment.run_id() == 0 || !(undecided || confirms)) continue;
    ASSIGN_OR_RETURN(const v1::Run run, lab.GetRun(experiment.run_id()));
    const bool lab_at_fault = std::ranges::any_of(run.jobs(), [](const v1::Job& job) {
      return job.state() == v1::STATE_FAILED && job.failures().empty();
    });
    if (!lab_at_fault && !confirms) continue;
    if (ReportFailures(run) > 0) failed = true;
  }
  return failed;
}

}  // namespace perflab::cli
