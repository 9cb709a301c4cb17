#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "cli/display/sample_sheet.h"
#include "cli/project/project_file.h"

namespace perflab::cli {
namespace {

class ExportCommand : public Command {
 public:
  Usage Describe() override {
    const Flags own = {
        {"--project", "NAME", "The project", request_.mutable_project(), Presence::kRequired},
        {"--revision", "REV", "Only this revision; may be repeated", &revisions_},
        {"--run", "RUN", "Only this run", &run_},
        {"-f,--filter", "GLOB...", "Only these benchmarks", &filters_},
        {"--on", "SELECTOR", "Only these machines: arch=arm64,name=m1",
         request_.mutable_selector()}};
    return {"export",
            "Print stored samples, one a row, as CSV or JSON lines",
            {"perflab export --project sorting > samples.csv",
             "perflab export --project sorting --revision main --format jsonl"},
            own + format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(output::Destination destination, format_.Destination());
    // One array of millions of samples would have to be parsed whole.
    if (destination.format == output::Format::kJson)
      destination.format = output::Format::kJsonLines;
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    for (const std::string& name : revisions_) {
      const std::string& project = request_.project();
      ASSIGN_OR_RETURN(const v1::Revision revision,
                       lab.ResolveRevision(project, ResolveLocally(project, name)));
      request_.add_revisions(revision.id());
      if (revision.tagged()) request_.add_revisions(revision.name());
    }
    if (run_ != 0) RETURN_IF_ERROR(lab.GetRun(run_).status());
    request_.set_run_id(run_);
    request_.mutable_filters()->Assign(filters_.begin(), filters_.end());
    SampleSheet sheet(destination);
    RETURN_IF_ERROR(lab.controller().Read(&ControllerStub::ReadLaunches, request_,
                                          *lab.controller().NewContext(kWholeStoreTimeout),
                                          [&](const v1::ReadLaunchesResponse& response) {
                                            sheet.Add(response);
                                            return absl::OkStatus();
                                          }));
    if (sheet.Finish() == 0) Warn("no stored result matches");
    return kExitDone;
  }

 private:
  FormatFlag format_{"csv"};
  ConnectionFlag connection_;
  v1::ReadLaunchesRequest request_;
  std::vector<std::string> revisions_;
  std::vector<std::string> filters_;
  uint64_t run_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewExport() { return std::make_unique<ExportCommand>(); }

}  // namespace perflab::cli
