#include "cli/client/chosen_lab.h"
#include "cli/client/investigation_flags.h"
#include "cli/client/push_revisions.h"
#include "cli/command_line/arm_flags.h"
#include "cli/commands/commands.h"

namespace perflab::cli {
namespace {

class ExplainCommand : public Command {
 public:
  explicit ExplainCommand(LocalLabStarter start_local_lab) : start_local_lab_(start_local_lab) {}

  Usage Describe() override {
    const Flags own = {
        {"--run", "RUN", "The two sides of this run, in place of --base and --diff", &run_}};
    return {"explain",
            "Say why a benchmark differs between two revisions",
            {"perflab explain --base main --diff . --filter BM_Sort --local",
             "perflab explain --run 12 --filter BM_Sort --on name=pi --format html >why.html"},
            arms_.flags() + own + flags_.flags()};
  }

  absl::StatusOr<int> Run() override {
    RETURN_IF_ERROR(flags_.Prepare());
    const bool stored = run_ != 0 || flags_.attach != 0;
    if (stored && (!arms_.empty() || flags_.local || (run_ != 0 && flags_.attach != 0)))
      return BadInput("--run and --attach each need a lab, and bring their own revisions");
    v1::Investigation asked;
    asked.set_explain(true);
    v1::RunRequest& request = *asked.mutable_request();
    if (!stored) {
      ASSIGN_OR_RETURN(const std::vector<v1::Arm> arms, arms_.Arms());
      if (arms.size() != 2)
        return BadInput("give one --base and one --diff, or two configurations");
      ASSIGN_OR_RETURN(request, flags_.Request());
      request.mutable_arms()->Assign(arms.begin(), arms.end());
    }
    ASSIGN_OR_RETURN(const ChosenLab chosen,
                     ChosenLab::Open(flags_.connection, flags_.local, start_local_lab_));
    chosen.StartInvestigating();
    const LabClient& lab = chosen.client();
    if (flags_.attach != 0) return flags_.Finish(lab, flags_.attach);
    RETURN_IF_ERROR(run_ != 0
                        ? CopyFromRun(lab, request)
                        : PushRevisions(lab.controller(), /*with_history=*/!flags_.local, request));
    ASSIGN_OR_RETURN(const uint64_t id, flags_.Start(lab, std::move(asked)));
    return flags_.Finish(lab, id);
  }

 private:
  // What the run measured and where, but not how.
  absl::Status CopyFromRun(const LabClient& lab, v1::RunRequest& request) const {
    ASSIGN_OR_RETURN(const v1::Run run, lab.GetRun(run_));
    const v1::RunRequest& earlier = run.request();
    if (earlier.arms_size() != 2)
      return BadInput("run ", run_, " does not compare two sides; give --base and --diff");
    *request.mutable_config() = earlier.config();
    *request.mutable_arms() = earlier.arms();
    *request.mutable_filters() = earlier.filters();
    *request.mutable_platforms() = earlier.platforms();
    *request.mutable_criteria() = earlier.criteria();
    request.set_selector(earlier.selector());
    for (v1::Arm& arm : *request.mutable_arms()) {
      if (arm.revision().kind() == v1::Revision::KIND_LABEL) arm.mutable_revision()->clear_id();
    }
    return flags_.ApplyTo(request);
  }

  LocalLabStarter start_local_lab_;
  ArmFlags arms_;
  InvestigationFlags flags_;
  uint64_t run_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewExplain(LocalLabStarter start_local_lab) {
  return std::make_unique<ExplainCommand>(start_local_lab);
}

}  // namespace perflab::cli
