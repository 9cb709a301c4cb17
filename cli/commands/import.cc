#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "cli/project/project_file.h"
#include "cli/result_files/input_format_flag.h"
#include "common/grpc_client/upload.h"
#include "common/output/quantity.h"
#include "common/protocol/time.h"
#include "common/system/files.h"
#include "formats/core/platform_names.h"
#include "formats/files/load_paths.h"
#include "formats/syntax/dates.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

class ImportCommand : public Command {
 public:
  Usage Describe() override {
    v1::Facts& facts = *target_.mutable_facts();
    const Flags own = {
        {"paths", "PATH", "Files, folders or archives", &paths_},
        {"--history", "FILE", "A whole history: a CSV file, or github-action-benchmark's data.js",
         &history_},
        {"--project", "NAME", "The project; created if new", target_.mutable_project(),
         Presence::kRequired},
        {"--revision", "REV", "The commit or release that was measured",
         target_.mutable_revision()},
        {"--machine", "NAME", "Where it was measured; created if new", target_.mutable_machine()},
        {"--configuration", "NAME", "The variant that was measured",
         target_.mutable_configuration()},
        {"--branch", "NAME", "The branch that a release belongs to", target_.mutable_branch()},
        {"--date", "ISO8601", "The date that orders a release among the others", &date_},
        {"--os", "NAME", "The operating system, if the files do not say",
         facts.mutable_os_version()},
        {"--arch", "NAME", "The architecture, likewise", facts.mutable_arch()},
        {"--processor", "NAME", "The processor, likewise", facts.mutable_processor()}};
    return {"import",
            "Store result files or a history that was measured elsewhere, all or none",
            {"perflab import --project sorting --revision v1.0 --date 2024-03-31 --machine m1 "
             "results/",
             "perflab import --project sorting --history history.csv"},
            own + files_.flags() + format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    RETURN_IF_ERROR(formats::CheckPattern(files_.name(), files_.pattern()));
    target_.set_pattern(files_.pattern());
    // A lab that knows no patterns then refuses the import.
    target_.set_format(files_.pattern().empty() ? files_.name()
                                                : std::string(formats::kPatternFormat));
    v1::Facts& facts = *target_.mutable_facts();
    facts.set_os(formats::NormaliseOs(facts.os_version()));
    facts.set_arch(formats::NormaliseArch(facts.arch()));
    ASSIGN_OR_RETURN(const auto inputs, history_.empty() ? LoadResults() : LoadHistory());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    std::vector<rpc::FileToImport> to_import;
    for (const formats::Input& input : inputs) {
      if (input.role == formats::Input::Role::kNotLoaded) {
        Warn(input.file.path + " is of no known format, and was passed over");
        continue;
      }
      to_import.push_back({.path = input.file.path,
                           .bytes = input.file.bytes,
                           .found_in_folder = !input.named_by_user,
                           .companion = input.role == formats::Input::Role::kCompanion});
    }
    ASSIGN_OR_RETURN(const v1::ImportResponse response,
                     rpc::ImportFiles(lab.controller(), target_, to_import));
    for (const std::string& warning : response.warnings()) Warn(warning);
    output::Sheet sheet(destination, {{"file", "File"},
                                      {"format", "Format"},
                                      {"benchmarks", "Benchmarks", output::Align::kRight},
                                      {"revision", "Revision"},
                                      {"stored", "Stored"}});
    for (const v1::ImportResponse::File& file : response.files()) {
      sheet.Add({{file.path()},
                 {file.format()},
                 {uint64_t{file.benchmarks()}},
                 {response.revision().id(),
                  history_.empty() ? model::ShortName(response.revision())
                                   : output::CountText(response.revisions(), "revision")},
                 {file.stored(), file.stored() ? "now" : "already"}});
    }
    sheet.Finish();
    return kExitDone;
  }

 private:
  absl::StatusOr<std::vector<formats::Input>> LoadResults() {
    if (paths_.empty() || target_.revision().empty() || target_.machine().empty())
      return BadInput("give --revision, --machine and result files, or else --history FILE.csv");
    if (!date_.empty()) {
      const std::optional<absl::Time> date = formats::ParseIsoDate(date_);
      if (!date) {
        return BadInput("--date: ", text::Quoted(date_),
                        " is not an ISO 8601 date; write the year first, ",
                        "as in 2024-03-31 or 2024-03-31T14:00:00+02:00");
      }
      *target_.mutable_date() = protocol::ToProto(*date);
    }
    target_.set_revision(ResolveLocally(target_.project(), target_.revision()));
    return formats::LoadPaths(std::vector<std::filesystem::path>(paths_.begin(), paths_.end()),
                              !files_.pattern().empty());
  }

  absl::StatusOr<std::vector<formats::Input>> LoadHistory() {
    if (!paths_.empty() || !target_.revision().empty() || !date_.empty())
      return BadInput("a history is one file, and names its own revisions and dates");
    if (!files_.pattern().empty()) return BadInput("--pattern reads result files, not a history");
    target_.set_history(true);
    std::vector<formats::Input> inputs = {{.file = {.path = history_}}};
    ASSIGN_OR_RETURN(inputs[0].file.bytes, system::ReadFile(history_, formats::kMaxInputBytes));
    return inputs;
  }

  FormatFlag format_;
  InputFormatFlag files_;
  ConnectionFlag connection_;
  v1::ImportTarget target_;
  std::string date_;
  std::string history_;
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> NewImport() { return std::make_unique<ImportCommand>(); }

}  // namespace perflab::cli
