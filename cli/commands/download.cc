#include "cli/client/connection_flag.h"
#include "cli/client/evidence_files.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"

namespace perflab::cli {
namespace {

class DownloadCommand : public Command {
 public:
  Usage Describe() override {
    return {"download",
            "Save the profiles, traces and listings that an investigation collected",
            {"perflab download 41 42 --output evidence     # its report names the runs"},
            Flags{{"runs", "RUN", "The runs that collected them", &runs_, Presence::kRequired},
                  {"-o,--output", "DIR", "Where to put them", &folder_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    output::Sheet sheet(destination, {{"file", "File"}, {"bytes", "Bytes", output::Align::kRight}});
    for (const std::string& word : runs_) {
      ASSIGN_OR_RETURN(const uint64_t run, ParseId("a run", word));
      ASSIGN_OR_RETURN(const auto saved, SaveRunFiles(lab, run, folder_));
      if (saved.empty())
        return NotFound("run ", run, " collected no files, or they are older than --keep-raw");
      for (const auto& [path, bytes] : saved) sheet.Add({{path}, {bytes}});
    }
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  std::vector<std::string> runs_;
  std::string folder_ = "evidence";
};

}  // namespace

std::unique_ptr<Command> NewDownload() { return std::make_unique<DownloadCommand>(); }

}  // namespace perflab::cli
