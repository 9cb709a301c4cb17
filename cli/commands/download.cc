#include <filesystem>
#include "absl/strings/numbers.h"
#include "cli/commands/commands.h"
#include "cli/lab/client.h"
#include "cli/parts/console.h"
#include "cli/parts/words.h"
#include "common/status/exit_code.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

// A file's name comes from whatever a lab machine ran.
absl::StatusOr<std::filesystem::path> PathUnder(const std::filesystem::path& folder,
                                                const std::string& name) {
  const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
  if (relative.has_root_path() || !relative.has_filename() || *relative.begin() == "..")
    return Failure("the lab sent a file named ", text::Quoted(name),
                   ", which leads out of the folder");
  return folder / relative;
}

class DownloadCommand : public Command {
 public:
  Usage Describe() override {
    return {"download",
            "Save the profiles, traces and listings that an investigation collected",
            {"perflab download 41 42 --output evidence     # its report names the runs"},
            Flags{{"runs", "RUN", "The runs that collected them", &runs_, Need::kRequired},
                  {"-o,--output", "DIR", "Where to put them", &folder_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const Client lab, connection_.Connect());
    output::Sheet sheet(destination, {{"file", "File"}, {"bytes", "Bytes", output::Align::kRight}});
    for (const std::string& word : runs_) {
      ASSIGN_OR_RETURN(const uint64_t run, ParseId("a run", word));
      std::map<std::string, std::string> files;
      RETURN_IF_ERROR(lab.controller().Read(&ControllerStub::ReadFiles, RunIdOf(run),
                                            *lab.controller().NewContext(rpc::kBulkCall),
                                            [&](const v1::FilePiece& piece) {
                                              files[piece.path()] += piece.data();
                                              return absl::OkStatus();
                                            }));
      if (files.empty())
        return NotFound("run ", run, " collected no files, or they are older than --keep-raw");
      for (const auto& [name, bytes] : files) {
        ASSIGN_OR_RETURN(const std::filesystem::path path, PathUnder(folder_, name));
        RETURN_IF_ERROR(system::MakeFolder(path.parent_path()));
        RETURN_IF_ERROR(system::WriteUsersFile(path, bytes));
        sheet.Add({{path.string()}, {uint64_t{bytes.size()}}});
      }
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
