#include "cli/client/wait_for_run.h"

#include "cli/display/run_progress.h"
#include "model/run_queries.h"
#include "common/system/stop.h"

namespace perflab::cli {

absl::StatusOr<v1::Run> WaitForRun(const Client& lab, v1::Run run, bool own) {
  system::CatchStopSignals();
  const v1::RunId id = RunIdOf(run.id());
  ProgressDisplay display;
  const absl::Status followed = lab.KeepFollowing(
      [&](grpc::ClientContext& context) {
        return lab.controller().Read(&ControllerStub::WatchRun, id, context,
                                     [&](const v1::Run& now) {
                                       display.Show(run = now);
                                       return absl::OkStatus();
                                     });
      },
      [&] { display.Release(); });
  if (results::HasEnded(run.state())) return run;
  if (own && system::WaitForStop(absl::ZeroDuration())) {
    return lab.controller().Call(&ControllerStub::CancelRun, id);
  }
  return absl::UnavailableError(absl::StrCat(followed.message(), "\nRun ", run.id(),
                                             " goes on; `perflab run --attach ", run.id(),
                                             "` waits for it again."));
}

}  // namespace perflab::cli
