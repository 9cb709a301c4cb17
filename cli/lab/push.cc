#include "cli/lab/push.h"

#include "cli/parts/checkout.h"
#include "cli/parts/console.h"

namespace perflab::cli {
namespace {

absl::Status SendPush(const rpc::Peer& controller, const Checkout& checkout, bool with_history,
                      v1::Push push) {
  if (push.commits().empty()) return absl::OkStatus();
  if (checkout.HasSubmodules(push.commits(0))) {
    Warn(R"(submodules are not sent to the lab; get them in the suite's "fetch" or "build")");
  }
  v1::GetMirrorRequest question;
  question.set_project(push.project());
  ASSIGN_OR_RETURN(const v1::Mirror mirror, controller.Call(&ControllerStub::GetMirror, question));
  ASSIGN_OR_RETURN(
      const std::filesystem::path pack,
      checkout.Pack({mirror.commits().begin(), mirror.commits().end()}, with_history, push));
  Upload upload(controller, &ControllerStub::PushCommits);
  v1::PushCommitsRequest message;
  *message.mutable_push() = std::move(push);
  upload.Send(message);
  message.clear_push();
  if (!pack.empty()) {
    RETURN_IF_ERROR(system::ReadInPieces(pack, rpc::kChunkBytes, [&](absl::string_view piece) {
      message.set_data(piece.data(), piece.size());
      upload.Send(message);
      return absl::OkStatus();
    }));
  }
  return upload.Finish().status();
}

absl::Status PushProject(const rpc::Peer& controller, bool with_history, v1::RunRequest& request) {
  ASSIGN_OR_RETURN(const Checkout checkout,
                   Checkout::Open(request.config().repository().location()));
  v1::Push push;
  push.set_project(request.config().project());
  for (v1::Arm& arm : *request.mutable_arms()) {
    // A name that git does not know may be a release; the controller decides.
    ASSIGN_OR_RETURN(const auto found, checkout.Find(arm.revision().name()));
    if (!found) continue;
    *arm.mutable_revision() = *found;
    push.add_commits(found->id());
  }
  RETURN_IF_ERROR(checkout.DescribeRefs(push));
  return SendPush(controller, checkout, with_history, std::move(push));
}

absl::Status PushSuite(const rpc::Peer& controller, bool with_history, const std::string& project,
                       v1::Repository& repository) {
  ASSIGN_OR_RETURN(const Checkout checkout, Checkout::Open(repository.location()));
  const std::string name = repository.revision().empty() ? "HEAD" : repository.revision();
  ASSIGN_OR_RETURN(const auto found, checkout.Find(name));
  if (!found) {
    return NotFound("unknown revision ", text::Quoted(name), " in ", repository.location(),
                    "; give one of its commits, branches or tags");
  }
  repository.set_revision(found->id());
  v1::Push push;
  push.set_project(project);
  push.add_commits(found->id());
  return SendPush(controller, checkout, with_history, std::move(push));
}

}  // namespace

absl::Status PushRevisions(const rpc::Peer& controller, bool with_history,
                           v1::RunRequest& request) {
  v1::ProjectConfig& config = *request.mutable_config();
  if (config.repository().pushed()) {
    RETURN_IF_ERROR(PushProject(controller, with_history, request));
  } else if (std::ranges::any_of(request.arms(), [](const v1::Arm& arm) {
               return arm.revision().name() == kWorkingTree;
             })) {
    return BadInput(
        R"("." is the working tree, which needs "repository" to be a path, such as ".")");
  }
  for (v1::Suite& suite : *config.mutable_suites()) {
    const bool chosen =
        request.suites().empty() || std::ranges::count(request.suites(), suite.name()) > 0;
    if (!chosen || !suite.repository().pushed()) continue;
    RETURN_IF_ERROR(
        At("suite " + text::Quoted(suite.name()),
           PushSuite(controller, with_history, config.project(), *suite.mutable_repository())));
  }
  return absl::OkStatus();
}

}  // namespace perflab::cli
