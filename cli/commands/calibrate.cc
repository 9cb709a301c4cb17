#include "analyzer/matrix/cell_values.h"
#include "analyzer/report/calibration_table.h"
#include "cli/client/chosen_lab.h"
#include "cli/client/connection_flag.h"
#include "cli/client/push_revisions.h"
#include "cli/client/wait_for_run.h"
#include "cli/command_line/console.h"
#include "cli/command_line/work_flags.h"
#include "cli/commands/commands.h"
#include "cli/display/run_failures.h"
#include "common/system/exit_code.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

constexpr uint32_t kCalibrationRounds = 20;

class CalibrateCommand : public Command {
 public:
  explicit CalibrateCommand(LocalLabStarter start_local_lab) : start_local_lab_(start_local_lab) {}

  Usage Describe() override {
    return {"calibrate",
            "Measure a revision against itself, to see how small a change each platform can show",
            {"perflab calibrate                     # 20 rounds of HEAD",
             "perflab calibrate --on arch=arm64 --rounds 40 --top 10"},
            Flags{{"--revision", "REV", "What to measure", &revision_},
                  {"--top", "N", "How many of the noisiest benchmarks to name", &top_},
                  {"--project", "NAME", "Use the perflab.toml that the lab has stored for it",
                   &project_},
                  {"--local", "", "Measure on this machine, with no lab", &local_}} +
                work_.flags() + format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(v1::RunRequest request, work_.Request());
    if (request.rounds() == 0) request.set_rounds(kCalibrationRounds);
    if (request.rounds() < analyzer::kFewestRounds)
      return BadInput("calibrating takes ", analyzer::kFewestRounds, " rounds or more");
    for (int arm = 0; arm < 2; ++arm)
      request.add_arms()->mutable_revision()->set_name(text::ValidUtf8(revision_));
    ASSIGN_OR_RETURN(*request.mutable_config(), connection_.LoadConfig(work_.config, project_));
    ASSIGN_OR_RETURN(const ChosenLab chosen,
                     ChosenLab::Open(connection_, local_, start_local_lab_));
    const LabClient& lab = chosen.client();
    RETURN_IF_ERROR(PushRevisions(lab.controller(), /*with_history=*/!local_, request));
    ASSIGN_OR_RETURN(v1::Run run, lab.Submit(request));
    ASSIGN_OR_RETURN(run, WaitForRun(lab, std::move(run), /*cancel_on_stop=*/true));
    ASSIGN_OR_RETURN(const std::vector<v1::Matrix> matrices, lab.MatricesOf(run, {}));
    if (matrices.front().rows().empty() && !work_.filters.empty())
      return NothingMatches("--filter " + text::Quoted(work_.filters.front()));
    Say();
    analyzer::WriteCalibration(matrices.front(), top_, destination);
    Say("\nDetects: the smallest change that these rounds tell from none nine times in ten, in "
        "the ",
        "median benchmark.");
    return ReportFailures(run) > 0 ? kExitLabFailure : kExitDone;
  }

 private:
  LocalLabStarter start_local_lab_;
  WorkFlags work_;
  FormatFlag format_;
  ConnectionFlag connection_;
  std::string revision_ = "HEAD";
  std::string project_;
  uint64_t top_ = 5;
  bool local_ = false;
};

}  // namespace

std::unique_ptr<Command> NewCalibrate(LocalLabStarter start_local_lab) {
  return std::make_unique<CalibrateCommand>(start_local_lab);
}

}  // namespace perflab::cli
