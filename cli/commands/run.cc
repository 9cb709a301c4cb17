#include "analyzer/matrix/options.h"
#include "cli/client/chosen_lab.h"
#include "cli/client/connection_flag.h"
#include "cli/client/fix_trial.h"
#include "cli/client/local_runs.h"
#include "cli/client/push_revisions.h"
#include "cli/client/wait_for_run.h"
#include "cli/command_line/arm_flags.h"
#include "cli/command_line/flag_values.h"
#include "cli/command_line/work_flags.h"
#include "cli/commands/commands.h"
#include "cli/display/matrix_output.h"
#include "cli/display/run_failures.h"
#include "cli/project/project_file.h"
#include "cli/project/repository_urls.h"
#include "common/output/quantity.h"
#include "common/protocol/time.h"
#include "common/system/stop.h"
#include "common/text/glob.h"
#include "config/split_suites.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

// Among several filters, a misspelt one would otherwise go unnoticed.
void WarnOfUnusedFilters(const v1::Run& run, const v1::Matrix& matrix) {
  if (run.request().filters_size() < 2) return;
  for (const std::string& glob : run.request().filters()) {
    const bool used = std::ranges::any_of(matrix.rows(), [&](const v1::Row& row) {
      return text::GlobMatches("*" + glob + "*", row.subject().benchmark());
    });
    if (!used) Warn("no benchmark matches --filter " + text::Quoted(glob));
  }
}

// An older lab would measure something else, or less, and a gate would pass on that.
absl::Status RequireLabSupports(const LabClient& lab, const v1::Run& run) {
  const v1::RunRequest& request = run.request();
  const char* unsupported = nullptr;
  for (const v1::Suite& suite : request.config().suites()) {
    const v1::Measure measure =
        request.measure() == v1::MEASURE_UNSPECIFIED ? suite.measure() : request.measure();
    if (measure == v1::MEASURE_INSTRUCTIONS && !run.counts_instructions())
      unsupported = "count instructions";
    if ((config::HasServer(suite) || !suite.sizes().empty() || suite.build_time()) &&
        !run.knows_suite_parts())
      unsupported = "measure servers, sizes and build times";
  }
  if (unsupported == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(lab.CancelRun(run.id()).status());
  return Failure("the lab's controller is too old to ", unsupported, "; upgrade it");
}

// Names the worst benchmark, if one is Slower.
void SuggestExplaining(const v1::Run& run, const v1::Matrix& matrix, bool local) {
  const auto& arms = run.request().arms();
  const auto worst = std::ranges::find_if(matrix.rows(), [](const v1::Row& row) {
    return std::ranges::count(row.cells(), v1::VERDICT_SLOWER, &v1::Cell::verdict) > 0;
  });
  if (arms.size() != 2 || worst == matrix.rows().end()) return;
  Say("`perflab explain",
      local ? "`, with the same flags," : absl::StrCat(" --run ", run.id(), "`"), " says why ",
      text::Printable(worst->subject().benchmark()), " is ",
      model::Capitalised(model::VerdictTextFor(worst->subject(), v1::VERDICT_SLOWER)), ".");
}

bool HasFailedDiff(const v1::Matrix& matrix, const v1::Job& job) {
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      if (cell.status() != v1::STATUS_FAILED || cell.has_diff()) continue;
      const v1::Platform& platform = matrix.platforms(static_cast<int>(cell.platform()));
      if (platform.machine() != job.machine()) continue;
      if (job.configuration().empty() || platform.configuration() == job.configuration())
        return true;
    }
  }
  return false;
}

// The jobs that succeeded though a benchmark of theirs failed on the diff side.
uint32_t JobsWithFailedBenchmarks(const v1::Run& run, const std::vector<v1::Matrix>& matrices) {
  uint32_t count = 0;
  for (const v1::Job& job : run.jobs()) {
    if (job.state() != v1::STATE_SUCCEEDED) continue;
    const auto has_failure = [&](const v1::Matrix& matrix) { return HasFailedDiff(matrix, job); };
    if (std::ranges::any_of(matrices, has_failure)) ++count;
  }
  return count;
}

class RunCommand : public Command {
 public:
  explicit RunCommand(LocalLabStarter start_local_lab) : start_local_lab_(start_local_lab) {}

  Usage Describe() override {
    const Flags own = {
        {"--project", "NAME", "Use the perflab.toml that the lab has stored for it", &project_},
        {"--pull-request", "N",
         "Compare it, or a merge request, with its merge base, and post the result",
         &pull_request_},
        {"--approve", "COMMIT", "The commit of a fork's pull request that you have reviewed",
         &approve_},
        {"--alert", "ID", "Try --diff as a fix: measure the alert's series against their old level",
         &alert_},
        {"--budget", "TIME", "Add no rounds that would take a machine past this", &budget_},
        {"--layouts", "", "Rotate through eight builds, where the build command has {seed}",
         &layouts_},
        {"--priority", "CLASS",
         "interactive, investigation or routine (default: routine if detached)", &priority_},
        {"--queue-timeout", "TIME", "Fail a job that waits this long for its machine",
         &queue_timeout_},
        {"--request-id", "KEY", "Submitting the same again with this key gives the same run",
         &request_id_},
        {"--local", "", "Measure on this machine, with no lab, and remember the results", &local_},
        {"--detach", "", "Print the run's id and leave it running", &detach_},
        {"--attach", "RUN", "Wait for a run that was submitted before", &attach_},
        {"--allow-missing", "N", "Exit as usual if no more than N jobs fail", &allowed_missing_}};
    return {"run",
            "Measure revisions on the lab's machines, and print the matrix",
            {"perflab run --base main --diff . --filter 'BM_Sort*'     # . is the working tree",
             "perflab run --local --base HEAD~1 --diff HEAD --fail-on-regression",
             "perflab run --revision HEAD --base-configuration gcc --diff-configuration clang"},
            arms_.flags() + work_.flags() + own + output_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    RETURN_IF_ERROR(output_.Prepare());
    if (attach_ != 0) return Attach();
    if (local_ && detach_) return BadInput("--detach needs a lab; leave out --local");
    ASSIGN_OR_RETURN(v1::RunRequest request, Request());
    ASSIGN_OR_RETURN(const ChosenLab lab, ChosenLab::Open(connection_, local_, start_local_lab_));
    return Submit(lab.client(), std::move(request));
  }

 private:
  absl::StatusOr<v1::RunRequest> Request() const {
    ASSIGN_OR_RETURN(v1::RunRequest request, work_.Request());
    if (alert_ != 0) {
      if (local_ || pull_request_ != 0 || arms_.diffs.size() != 1 || !arms_.base.empty())
        return BadInput("--alert needs a lab and one --diff, and brings its own base");
      ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
      RETURN_IF_ERROR(PlanFixTrial(lab, alert_, arms_.diffs.front(), request));
    } else if (pull_request_ == 0) {
      ASSIGN_OR_RETURN(const std::vector<v1::Arm> arms, arms_.Arms());
      request.mutable_arms()->Assign(arms.begin(), arms.end());
    } else if (!arms_.empty() || local_) {
      return BadInput("--pull-request needs a lab, and brings its own revisions");
    }
    ASSIGN_OR_RETURN(*request.mutable_config(), connection_.LoadConfig(work_.config, project_));
    request.set_request_id(request_id_);
    request.mutable_criteria()->MergeFrom(analyzer::CriteriaOf(output_.OptionsFor(/*arms=*/2)));
    config::AddDirections(request.config().settings().rules(),
                          *request.mutable_criteria()->mutable_rules());
    request.set_recheck(output_.is_gate() && request.arms_size() > 1);
    request.set_layouts(layouts_ || alert_ != 0);
    ASSIGN_OR_RETURN(const absl::Duration budget, ParseDuration("--budget", budget_));
    *request.mutable_budget() = protocol::ToProto(budget);
    ASSIGN_OR_RETURN(const absl::Duration timeout,
                     ParseDuration("--queue-timeout", queue_timeout_));
    *request.mutable_queue_timeout() = protocol::ToProto(timeout);
    request.set_priority(detach_ ? v1::PRIORITY_ROUTINE : v1::PRIORITY_INTERACTIVE);
    if (priority_.empty()) return request;
    ASSIGN_OR_RETURN(const v1::Priority priority,
                     ParseEnum<v1::Priority>("--priority", priority_,
                                             {v1::PRIORITY_INTERACTIVE, v1::PRIORITY_INVESTIGATION,
                                              v1::PRIORITY_ROUTINE}));
    request.set_priority(priority);
    return request;
  }

  absl::StatusOr<int> Attach() const {
    if (local_ || detach_ || !arms_.empty()) {
      return BadInput("--attach takes a run as it is; leave out --local, --detach and revisions");
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(v1::Run run, lab.GetRun(attach_));
    return Finish(lab, std::move(run));
  }

  absl::StatusOr<v1::Run> SubmitPullRequest(const LabClient& lab,
                                            const v1::RunRequest& work) const {
    v1::SubmitPullRequestRequest request;
    *request.mutable_request() = work;
    request.set_number(pull_request_);
    request.set_approve(approve_);
    ASSIGN_OR_RETURN(const rpc::Client analyzer, lab.FindAnalyzer());
    return analyzer.Call(&AnalyzerStub::SubmitPullRequest, request, rpc::kBulkCallTimeout);
  }

  absl::StatusOr<int> Submit(const LabClient& lab, v1::RunRequest request) const {
    if (local_) GenerateLoadLocally(*request.mutable_config());
    if (!local_ && request.config().repository().pushed())
      AddRemotes(*request.mutable_config()->mutable_repository());
    RETURN_IF_ERROR(PushRevisions(lab.controller(), /*with_history=*/!local_, request));
    ASSIGN_OR_RETURN(v1::Run run,
                     pull_request_ == 0 ? lab.Submit(request) : SubmitPullRequest(lab, request));
    RETURN_IF_ERROR(RequireLabSupports(lab, run));
    Say(local_ ? "On this machine" : absl::StrCat("Run ", run.id()), ": ",
        output::CountText(run.jobs_size(), "job"),
        run.adaptive() ? ", until sure." : " of " + output::CountText(run.rounds(), "round") + ".");
    if (!detach_) return Finish(lab, std::move(run));
    Say("Wait for its matrix with `perflab run --attach ", run.id(), "`.");
    WriteId(run.id(), output_.destination());
    return kExitDone;
  }

  absl::StatusOr<std::vector<v1::Matrix>> Results(const LabClient& lab, const v1::Run& run) const {
    const v1::MatrixOptions options = output_.OptionsFor(run.request().arms_size());
    if (!local_) return lab.MatricesOf(run, options);
    ASSIGN_OR_RETURN(v1::LocalRun whole, ReadWholeRun(lab, run));
    if (const absl::Status kept = RememberLocalRun(whole); kept.ok()) {
      Say("`perflab matrix --local --run ", whole.run().id(), "` shows this again.");
    } else {
      Warn(absl::StrCat("this run will not be remembered: ", kept.message()));
    }
    return MatricesOf(std::move(whole), options);
  }

  absl::StatusOr<int> Finish(const LabClient& lab, v1::Run run) const {
    ASSIGN_OR_RETURN(run, WaitForRun(lab, std::move(run), /*cancel_on_stop=*/attach_ == 0));
    const auto matrices = Results(lab, run);
    if (!matrices.ok()) {
      ReportFailures(run);
      if (local_) return matrices.status();
      return Failure(matrices.status().message(),
                     "\nThe results are stored; `perflab matrix --run ", run.id(), "` shows them.");
    }
    Say();
    const auto& filters = run.request().filters();
    const absl::Status shown = HasAnyRow(*matrices) || filters.empty()
                                   ? output_.Show(*matrices)
                                   : NothingMatches("--filter " + text::Quoted(filters[0]));
    if (shown.ok()) {
      WarnOfUnusedFilters(run, matrices->front());
      if (!output_.is_gate()) SuggestExplaining(run, matrices->front(), local_);
      if (alert_ != 0) RETURN_IF_ERROR(ReportFixTrial(lab, alert_, matrices->front()));
    }
    const uint32_t missing = ReportFailures(run);
    if (missing > 0 && !local_) Say("`perflab logs ", run.id(), "` shows the whole logs.");
    const uint32_t unmeasured = output_.is_gate() ? JobsWithFailedBenchmarks(run, *matrices) : 0;
    if (unmeasured > 0) Say("perflab: a benchmark failed on the diff side; its row says why.");
    const bool too_many =
        missing + unmeasured > allowed_missing_ || run.state() == v1::STATE_CANCELLED;
    if (!too_many) RETURN_IF_ERROR(shown);
    return output_.ExitStatus(
        *matrices, too_many ? MatrixOutput::Failures::kTooMany : MatrixOutput::Failures::kAllowed);
  }

  LocalLabStarter start_local_lab_;
  ArmFlags arms_;
  WorkFlags work_;
  MatrixOutput output_;
  ConnectionFlag connection_;
  std::string project_;
  std::string approve_;
  std::string priority_;
  std::string queue_timeout_ = "1d";
  std::string request_id_;
  std::string budget_ = "1h";
  uint64_t pull_request_ = 0;
  uint64_t attach_ = 0;
  uint64_t alert_ = 0;
  uint32_t allowed_missing_ = 0;
  bool local_ = false;
  bool detach_ = false;
  bool layouts_ = false;
};

}  // namespace

std::unique_ptr<Command> NewRun(LocalLabStarter start_local_lab) {
  return std::make_unique<RunCommand>(start_local_lab);
}

}  // namespace perflab::cli
