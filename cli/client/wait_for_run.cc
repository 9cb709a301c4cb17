#include "cli/client/wait_for_run.h"

#include "cli/display/run_progress.h"
#include "common/system/stop.h"
#include "model/run_queries.h"

namespace perflab::cli {

absl::StatusOr<v1::Run> WaitForRun(const LabClient& lab, v1::Run run, bool cancel_on_stop) {
  system::CatchStopSignals();
  const v1::RunId id = RunIdOf(run.id());
  RunProgressDisplay display;
  const auto show = [&](const v1::Run& latest) {
    run = latest;
    display.Show(run);
    return absl::OkStatus();
  };
  const auto watch = [&](grpc::ClientContext& context) {
    return lab.controller().Read(&ControllerStub::WatchRun, id, context, show);
  };
  const absl::Status followed = lab.FollowAcrossRestarts(watch, [&] { display.KeepDrawnLines(); });
  if (model::HasEnded(run.state())) return run;
  if (cancel_on_stop && system::StopRequested()) {
    return lab.CancelRun(id.id());
  }
  return absl::UnavailableError(absl::StrCat(followed.message(), "\nRun ", run.id(),
                                             " goes on; `perflab run --attach ", run.id(),
                                             "` waits for it again."));
}

}  // namespace perflab::cli
