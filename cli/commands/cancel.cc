#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "model/display_text.h"

namespace perflab::cli {
namespace {

class CancelCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "cancel",
        "Stop a run's unfinished jobs, and keep what they measured",
        {"perflab cancel 12"},
        Flags{{"run", "RUN", "The run's id", &run_, Presence::kRequired}} + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::Run run, lab.CancelRun(run_));
    Say("Run ", run.id(), run.state() == v1::STATE_CANCELLED ? " is " : " had already ",
        model::EnumText(run.state()), "; `perflab matrix --run ", run.id(),
        "` shows what it measured.");
    return kExitDone;
  }

 private:
  ConnectionFlag connection_;
  uint64_t run_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewCancel() { return std::make_unique<CancelCommand>(); }

}  // namespace perflab::cli
