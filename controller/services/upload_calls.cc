#include "controller/services/upload_calls.h"

#include "common/system/files.h"
#include "common/system/process.h"
#include "config/validate.h"
#include "perflab/v1/controller.grpc.pb.h"

namespace perflab::controller {
namespace {

constexpr uint64_t kLargestPack = 8192 * system::kMiB;
constexpr size_t kMostFilesSent = 200'000;

absl::StatusOr<v1::ImportResponse> StoreImport(LabState& lab, const v1::ImportTarget& target,
                                               std::vector<formats::Input> inputs,
                                               const std::string& actor) {
  const auto no_deletion = lab.LockAgainstDeletion(target.project());
  if (!target.history()) {
    ASSIGN_OR_RETURN(auto response, lab.importer.Import(target, std::move(inputs), actor));
    lab.feed.NoteResults(target.project(), response.revision().id());
    return response;
  }
  if (inputs.size() != 1) return BadInput("a history is one file");
  ASSIGN_OR_RETURN(auto response,
                   lab.importer.ImportHistory(target, std::move(inputs[0].file), actor));
  lab.feed.NoteEverything(target.project());
  return response;
}

}  // namespace

absl::StatusOr<v1::Mirror> DescribeMirror(LabState& lab, const std::string& project) {
  RETURN_IF_ERROR(config::CheckName("project", project));
  ASSIGN_OR_RETURN(const auto commits, lab.revisions.MirrorOf(project).RecentCommits());
  v1::Mirror mirror;
  mirror.mutable_commits()->Assign(commits.begin(), commits.end());
  const std::vector<std::string> tags = lab.revisions.MirrorOf(project).TagObjects();
  mirror.mutable_tags()->Assign(tags.begin(), tags.end());
  return mirror;
}

absl::StatusOr<v1::Mirror> ReceivePush(LabState& lab,
                                       grpc::ServerReader<v1::PushCommitsRequest>& stream) {
  v1::PushCommitsRequest message;
  if (!stream.Read(&message)) return BadInput("the stream must open with a Push");
  const v1::Push push = message.push();
  RETURN_IF_ERROR(config::CheckName("project", push.project()));
  if (!push.borrowed().empty() && !lab.is_private)
    return BadInput("this lab reads no repository of its host; send the commits");
  ASSIGN_OR_RETURN(const system::TempFolder folder, system::TempFolder::Create(lab.scratch));
  ASSIGN_OR_RETURN(const system::Descriptor pack, system::CreateLog(folder.path() / "pack"));
  uint64_t bytes = 0;
  do {
    bytes += message.data().size();
    if (bytes > kLargestPack) return BadInput("a push takes at most 8 GiB; give a repository URL");
    if (!pack.WriteAll(message.data())) {
      return Failure("the controller cannot save the commits: ", system::ErrnoText());
    }
  } while (stream.Read(&message));
  const auto no_deletion = lab.LockAgainstDeletion(push.project());
  // git refuses a pack that was cut short.
  RETURN_IF_ERROR(lab.revisions.MirrorOf(push.project()).Receive(push, folder.path() / "pack"));
  return DescribeMirror(lab, push.project());
}

absl::StatusOr<v1::ImportResponse> ReceiveImport(LabState& lab,
                                                 grpc::ServerReader<v1::ImportRequest>& stream,
                                                 const std::string& actor) {
  v1::ImportRequest message;
  if (!stream.Read(&message)) return BadInput("the stream must open with an ImportTarget");
  const v1::ImportTarget target = message.target();
  RETURN_IF_ERROR(Importer::CheckTarget(target));
  std::vector<formats::Input> inputs;
  uint64_t bytes = 0;
  do {
    if (!message.path().empty()) {
      inputs.push_back(
          {.file = {.path = message.path()}, .named_by_user = !message.found_in_folder()});
      if (message.companion()) inputs.back().role = formats::Input::Role::kCompanion;
    }
    bytes += message.path().size() + message.data().size();
    if (bytes > formats::kMaxInputBytes || inputs.size() > kMostFilesSent) {
      return BadInput("one import takes at most 512 MiB and ", kMostFilesSent, " files; split it");
    }
    if (inputs.empty() && !message.data().empty()) return BadInput("data came before any path");
    if (!inputs.empty()) inputs.back().file.bytes += message.data();
    // To a reader, a broken stream ends just as a whole one does.
    if (!message.last()) continue;
    return StoreImport(lab, target, std::move(inputs), actor);
  } while (stream.Read(&message));
  return absl::CancelledError("the import ended before its last message; nothing was stored");
}

}  // namespace perflab::controller
