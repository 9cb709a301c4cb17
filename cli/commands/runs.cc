#include "absl/strings/str_join.h"
#include "cli/client/connection_flag.h"
#include "cli/client/local_runs.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "cli/display/run_progress.h"
#include "common/protocol/time.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

void WriteJobs(const v1::Run& run, const output::Destination& destination) {
  output::Sheet sheet(destination, {{"id"},
                                    {"machine", "Machine"},
                                    {"configuration", "Configuration"},
                                    {"state"},
                                    {"attempt", "Attempt", output::Align::kRight},
                                    {"priority"},
                                    {"queue_place"},
                                    {"queue_wait"},
                                    {"launches_done"},
                                    {"launches_total"},
                                    {"", "State"},
                                    {"message", "Cause"},
                                    {"load_machine"}});
  for (const v1::Job& job : run.jobs()) {
    sheet.Add({{job.id()},
               {job.machine()},
               {job.configuration()},
               {model::EnumText(job.state())},
               {uint64_t{job.attempt()}},
               {model::EnumText(job.priority())},
               {output::ValueIf(job.queue_place() > 0, uint64_t{job.queue_place()})},
               {output::ValueIf(job.has_queue_wait(),
                                absl::ToDoubleNanoseconds(protocol::FromProto(job.queue_wait())))},
               {job.progress().launches_done()},
               {job.progress().launches_total()},
               {JobStatusText(job)},
               {job.failures().empty() ? job.message() : job.failures(0).message(),
                job.failures().empty() ? "" : job.failures(0).message()},
               {job.load_machine()}});
  }
  sheet.Finish();
}

std::vector<output::Field> RunFields(const v1::Run& run) {
  std::vector<std::string> arms;
  for (const v1::Arm& arm : run.request().arms()) arms.push_back(model::ShortName(arm));
  const auto ended =
      static_cast<uint64_t>(std::ranges::count_if(run.jobs(), model::HasEnded, &v1::Job::state));
  const auto failed =
      static_cast<uint64_t>(std::ranges::count(run.jobs(), v1::STATE_FAILED, &v1::Job::state));
  return {{run.id()},
          {run.request().config().project()},
          {absl::StrJoin(arms, " vs ")},
          {model::EnumText(run.state())},
          {static_cast<uint64_t>(run.jobs_size())},
          {ended},
          {failed},
          {uint64_t{run.rounds()}},
          {run.submitter()},
          TimeField(run.create_time())};
}

class RunsCommand : public Command {
 public:
  Usage Describe() override {
    return {"runs",
            "List runs, newest first, or the jobs of one run",
            {"perflab runs --project sorting", "perflab runs 12", "perflab runs --local"},
            Flags{{"run", "RUN", "List this run's jobs", &run_},
                  {"--project", "NAME", "Only this project's runs", &project_},
                  {"--local", "", "Those that `run --local` remembers, with no lab", &local_},
                  {"--limit", "N", "How many runs at most", &limit_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    if (run_ != 0) {
      ASSIGN_OR_RETURN(const v1::Run run, Find());
      WriteJobs(run, destination);
      return kExitDone;
    }
    ASSIGN_OR_RETURN(const std::vector<v1::Run> runs, local_ ? LocalRuns() : LabRuns());
    constexpr output::Align kRight = output::Align::kRight;
    output::Sheet sheet(destination, {{"id", "Run", kRight},
                                      {"project", "Project"},
                                      {"arms", "Measures"},
                                      {"state", "State"},
                                      {"jobs", "Jobs", kRight},
                                      {"jobs_ended", "Ended", kRight},
                                      {"jobs_failed", "Failed", kRight},
                                      {"rounds"},
                                      {"creator", "By"},
                                      {"created", "Created"}});
    for (const v1::Run& run : runs) sheet.Add(RunFields(run));
    sheet.Finish();
    if (sheet.size() == 0) Say("There are no runs yet; submit one with `perflab run`.");
    return kExitDone;
  }

 private:
  absl::StatusOr<v1::Run> Find() const {
    if (local_) {
      ASSIGN_OR_RETURN(const v1::LocalRun remembered, LoadLocalRun(run_));
      return remembered.run();
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    return lab.GetRun(run_);
  }

  std::vector<v1::Run> LocalRuns() const {
    std::vector<v1::Run> runs;
    for (const uint64_t id : LocalRunIds()) {
      if (runs.size() == limit_) break;
      const absl::StatusOr<v1::LocalRun> one = LoadLocalRun(id);
      if (!one.ok()) {
        Warn(one.status().message());
      } else if (project_.empty() || one->run().request().config().project() == project_) {
        runs.push_back(one->run());
      }
    }
    return runs;
  }

  absl::StatusOr<std::vector<v1::Run>> LabRuns() const {
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    std::vector<v1::Run> runs;
    v1::ListRunsRequest request;
    request.set_project(project_);
    RETURN_IF_ERROR(lab.controller().ForEachPage(&ControllerStub::ListRuns, request,
                                                 [&](const v1::ListRunsResponse& page) {
                                                   for (const v1::Run& run : page.runs()) {
                                                     if (runs.size() < limit_) runs.push_back(run);
                                                   }
                                                   return runs.size() < limit_;
                                                 }));
    return runs;
  }

  FormatFlag format_;
  ConnectionFlag connection_;
  std::string project_;
  uint64_t run_ = 0;
  uint64_t limit_ = 50;
  bool local_ = false;
};

}  // namespace

std::unique_ptr<Command> NewRuns() { return std::make_unique<RunsCommand>(); }

}  // namespace perflab::cli
