#include "cli/client/evidence_files.h"

#include "analyzer/report/collapsed_stacks.h"
#include "cli/command_line/console.h"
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

}  // namespace

absl::StatusOr<std::map<std::string, uint64_t>> SaveRunFiles(const LabClient& lab, uint64_t run,
                                                             const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  RETURN_IF_ERROR(lab.controller().Read(&ControllerStub::ReadFiles, RunIdOf(run),
                                        *lab.controller().NewContext(rpc::kBulkCallTimeout),
                                        [&](const v1::FilePiece& piece) {
                                          files[piece.path()] += piece.data();
                                          return absl::OkStatus();
                                        }));
  std::map<std::string, uint64_t> saved;
  for (const auto& [name, bytes] : files) {
    ASSIGN_OR_RETURN(const std::filesystem::path path, PathUnder(folder, name));
    RETURN_IF_ERROR(system::MakeFolder(path.parent_path()));
    RETURN_IF_ERROR(system::WriteUsersFile(path, bytes));
    saved[path.string()] = bytes.size();
  }
  return saved;
}

absl::Status SaveEvidence(const LabClient& lab, const v1::Evidence& evidence,
                          const std::filesystem::path& folder) {
  RETURN_IF_ERROR(system::MakeFolder(folder));
  for (const bool of_diff : {false, true}) {
    if (evidence.calls().nodes().empty()) break;
    RETURN_IF_ERROR(system::WriteUsersFile(folder / (of_diff ? "diff.folded" : "base.folded"),
                                           analyzer::CollapsedStacks(evidence.calls(), of_diff)));
  }
  for (const uint64_t run : evidence.runs())
    RETURN_IF_ERROR(SaveRunFiles(lab, run, folder).status());
  Say("The profiles of ", text::Printable(evidence.benchmark()), " are in ", folder.string(), ".");
  return absl::OkStatus();
}

}  // namespace perflab::cli
