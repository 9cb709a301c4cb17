#include <iostream>
#include "absl/strings/str_split.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

// Writes logs line by line: as they are for people, and as rows for programs.
class LogWriter {
 public:
  LogWriter(const v1::Run& run, bool with_names, output::Destination destination)
      : with_names_(with_names),
        destination_(destination),
        sheet_(destination, {{"job"},
                             {"machine", "Machine"},
                             {"configuration", "Configuration"},
                             {"line", "Line"}}) {
    for (const v1::Job& job : run.jobs()) jobs_[job.id()] = &job;
  }

  void Write(const v1::LogChunk& chunk) {
    const v1::Job& job = *jobs_.at(chunk.job_id());
    for (const absl::string_view line :
         absl::StrSplit(absl::StripSuffix(chunk.text(), "\n"), '\n')) {
      if (destination_.format != output::Format::kTable) {
        sheet_.Add({{job.id()}, {job.machine()}, {job.configuration()}, {std::string(line)}});
        continue;
      }
      if (with_names_) *destination_.out << model::ShortName(job) << ": ";
      *destination_.out << text::PrintableLines(line) << '\n';
    }
    destination_.out->flush();
  }

  void Finish() {
    if (destination_.format != output::Format::kTable) sheet_.Finish();
  }

 private:
  bool with_names_;
  output::Destination destination_;
  output::Sheet sheet_;
  std::map<uint64_t, const v1::Job*> jobs_;
};

class LogsCommand : public Command {
 public:
  Usage Describe() override {
    return {"logs",
            "Print what a run's commands wrote",
            {"perflab logs 12 --follow", "perflab logs 12 --machine ampere-1"},
            Flags{{"run", "RUN", "The run's id (default: the newest run)", &run_},
                  {"--machine", "NAME", "Only this machine's jobs", &machine_},
                  {"--follow", "", "Keep printing until the run has ended", &follow_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::Run run, run_ == 0 ? NewestRun(lab) : lab.GetRun(run_));
    const auto chosen = std::ranges::count_if(run.jobs(), [&](const v1::Job& job) {
      return machine_.empty() || job.machine() == machine_;
    });
    LogWriter writer(run, chosen > 1, destination);
    v1::ReadLogsRequest request;
    request.set_run_id(run.id());
    request.set_machine(machine_);
    request.set_follow(follow_);
    // After a restart, the next request resumes where each job's log had got to.
    const auto print = [&](const v1::LogChunk& chunk) {
      (*request.mutable_after())[chunk.job_id()] = chunk.position();
      writer.Write(chunk);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(lab.FollowAcrossRestarts([&](grpc::ClientContext& context) {
      return lab.controller().Read(&ControllerStub::ReadLogs, v1::ReadLogsRequest(request), context,
                                   print);
    }));
    writer.Finish();
    return kExitDone;
  }

 private:
  static absl::StatusOr<v1::Run> NewestRun(const LabClient& lab) {
    v1::ListRunsRequest request;
    request.set_page_size(1);
    ASSIGN_OR_RETURN(const auto page, lab.controller().Call(&ControllerStub::ListRuns, request));
    if (page.runs().empty())
      return NotFound("there are no runs yet; submit one with `perflab run`");
    return page.runs(0);
  }

  FormatFlag format_;
  ConnectionFlag connection_;
  std::string machine_;
  uint64_t run_ = 0;
  bool follow_ = false;
};

}  // namespace

std::unique_ptr<Command> NewLogs() { return std::make_unique<LogsCommand>(); }

}  // namespace perflab::cli
