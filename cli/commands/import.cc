#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "cli/commands/commands.h"
#include "cli/lab/client.h"
#include "cli/parts/console.h"
#include "cli/parts/project_file.h"
#include "cli/parts/result_files.h"
#include "common/formats/platform_names.h"
#include "common/results/runs.h"
#include "common/results/time.h"

namespace perflab::cli {
namespace {

// A time without a zone is UTC, so that every uploader means the same by it.
absl::StatusOr<absl::Time> ParseDate(const std::string& written) {
  const std::string text = absl::AsciiStrToUpper(written);
  for (const std::string local :
       {"%E4Y-%m-%dT%H:%M:%E*S", "%E4Y-%m-%d %H:%M:%E*S", "%E4Y-%m-%dT%H:%M", "%E4Y-%m-%d %H:%M",
        "%E4Y%m%dT%H%M%S", "%E4Y-%m-%d", "%E4Y%m%d"}) {
    for (const char* zone : {"", " UTC", " %Ez"}) {
      absl::Time time;
      // After a bare date, "-05" is more likely a slip than a zone.
      const bool plausible = *zone == '\0' || absl::StrContains(local, "%H");
      if (plausible && absl::ParseTime(local + zone, text, &time, nullptr)) return time;
    }
  }
  return BadInput("--date: ", text::Quoted(written),
                  " is not an ISO 8601 date; write the year first, ",
                  "as in 2024-03-31 or 2024-03-31T14:00:00+02:00");
}

absl::StatusOr<v1::ImportResponse> SendFiles(const Client& lab, const v1::ImportTarget& target,
                                             const std::vector<formats::Input>& inputs) {
  Upload upload(lab.controller(), &ControllerStub::Import);
  v1::ImportRequest opening;
  *opening.mutable_target() = target;
  upload.Send(opening);
  for (const formats::Input& input : inputs) {
    if (input.role == formats::Input::Role::kForeign) {
      Warn(input.file.path + " is of no known format, and was passed over");
      continue;
    }
    v1::ImportRequest message;
    message.set_path(text::ValidUtf8(input.file.path));
    message.set_found_in_folder(!input.named);
    message.set_companion(input.role == formats::Input::Role::kCompanion);
    for (size_t at = 0; at == 0 || at < input.file.bytes.size(); at += rpc::kChunkBytes) {
      message.set_data(input.file.bytes.substr(at, rpc::kChunkBytes));
      upload.Send(message);
      message.Clear();
    }
  }
  v1::ImportRequest closing;
  closing.set_last(true);
  upload.Send(closing);
  return upload.Finish();
}

class ImportCommand : public Command {
 public:
  Usage Describe() override {
    v1::Facts& facts = *target_.mutable_facts();
    const Flags own = {
        {"paths", "PATH", "Files, folders or archives", &paths_, Need::kRequired},
        {"--project", "NAME", "The project; created if new", target_.mutable_project(),
         Need::kRequired},
        {"--revision", "REV", "The commit or release that was measured", target_.mutable_revision(),
         Need::kRequired},
        {"--machine", "NAME", "Where it was measured; created if new", target_.mutable_machine(),
         Need::kRequired},
        {"--configuration", "NAME", "The variant that was measured",
         target_.mutable_configuration()},
        {"--branch", "NAME", "The branch that a release belongs to", target_.mutable_branch()},
        {"--date", "ISO8601", "The date that orders a release among the others", &date_},
        {"--os", "NAME", "The operating system, if the files do not say",
         facts.mutable_os_version()},
        {"--arch", "NAME", "The architecture, likewise", facts.mutable_arch()},
        {"--processor", "NAME", "The processor, likewise", facts.mutable_processor()}};
    return {"import",
            "Store result files that were measured elsewhere, all or none",
            {"perflab import --project sorting --revision v1.0 --date 2024-03-31 --machine m1 "
             "results/"},
            own + files_.flags() + format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    if (!date_.empty()) {
      ASSIGN_OR_RETURN(const absl::Time date, ParseDate(date_));
      *target_.mutable_date() = results::ToProto(date);
    }
    target_.set_revision(PinnedName(target_.project(), target_.revision()));
    target_.set_format(files_.name());
    v1::Facts& facts = *target_.mutable_facts();
    facts.set_os(formats::NormaliseOs(facts.os_version()));
    facts.set_arch(formats::NormaliseArch(facts.arch()));
    ASSIGN_OR_RETURN(
        const std::vector<formats::Input> inputs,
        formats::LoadPaths(std::vector<std::filesystem::path>(paths_.begin(), paths_.end())));
    ASSIGN_OR_RETURN(const Client lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::ImportResponse response, SendFiles(lab, target_, inputs));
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
                 {response.revision().id(), results::ShortName(response.revision())},
                 {file.stored(), file.stored() ? "now" : "already"}});
    }
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  InputFormatFlag files_;
  ConnectionFlag connection_;
  v1::ImportTarget target_;
  std::string date_;
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> NewImport() { return std::make_unique<ImportCommand>(); }

}  // namespace perflab::cli
