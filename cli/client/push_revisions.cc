#include "cli/client/push_revisions.h"

#include <set>
#include "cli/project/checkout.h"
#include "common/grpc_client/upload.h"
#include "common/rpc/chunk_size.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

class Pusher {
 public:
  Pusher(const rpc::Client& controller, bool with_history, v1::RunRequest& request)
      : controller_(controller), with_history_(with_history), request_(request) {}

  absl::Status PushProject() {
    ASSIGN_OR_RETURN(const Checkout checkout,
                     Checkout::Open(request_.config().repository().location()));
    v1::Push push;
    for (v1::Arm& arm : *request_.mutable_arms()) {
      // A name that git does not know may be a release; the controller decides.
      ASSIGN_OR_RETURN(const auto found, checkout.Find(arm.revision().name()));
      if (!found) continue;
      if (found->name() == kWorkingTree && !request_.config().skip_submodules()) {
        RETURN_IF_ERROR(checkout.RequireCleanSubmodules());
      }
      *arm.mutable_revision() = *found;
      push.add_commits(found->id());
    }
    RETURN_IF_ERROR(checkout.DescribeRefs(push));
    return SendWithSubmodules(checkout, push);
  }

  absl::Status PushSuite(v1::Repository& repository) {
    ASSIGN_OR_RETURN(const Checkout checkout, Checkout::Open(repository.location()));
    const std::string name = repository.revision().empty() ? "HEAD" : repository.revision();
    ASSIGN_OR_RETURN(const auto found, checkout.Find(name));
    if (!found) {
      return NotFound("unknown revision ", text::Quoted(name), " in ", repository.location(),
                      "; give one of its commits, branches or tags");
    }
    repository.set_revision(found->id());
    v1::Push push;
    push.add_commits(found->id());
    return SendWithSubmodules(checkout, push);
  }

 private:
  absl::Status SendWithSubmodules(const Checkout& checkout, const v1::Push& push) {
    RETURN_IF_ERROR(Send(checkout, push));
    if (request_.config().skip_submodules()) return absl::OkStatus();
    for (const std::string& commit : push.commits()) {
      ASSIGN_OR_RETURN(const std::vector<git::Submodule> submodules,
                       checkout.PresentSubmodules(commit));
      for (const git::Submodule& submodule : submodules) {
        if (!sent_submodules_.insert(submodule.commit).second) continue;
        ASSIGN_OR_RETURN(const Checkout submodule_checkout, Checkout::Open(submodule.path));
        v1::Push submodule_push;
        submodule_push.add_commits(submodule.commit);
        RETURN_IF_ERROR(SendWithSubmodules(submodule_checkout, submodule_push));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Send(const Checkout& checkout, v1::Push push) const {
    if (push.commits().empty()) return absl::OkStatus();
    push.set_project(request_.config().project());
    v1::GetMirrorRequest mirror_request;
    mirror_request.set_project(push.project());
    ASSIGN_OR_RETURN(const v1::Mirror mirror,
                     controller_.Call(&ControllerStub::GetMirror, mirror_request));
    ASSIGN_OR_RETURN(const std::filesystem::path pack, checkout.Pack(mirror, with_history_, push));
    rpc::Upload upload(controller_, &ControllerStub::PushCommits);
    v1::PushCommitsRequest message;
    *message.mutable_push() = std::move(push);
    upload.Send(message);
    message.clear_push();
    if (!pack.empty()) {
      RETURN_IF_ERROR(system::ReadInChunks(pack, rpc::kChunkBytes, [&](absl::string_view piece) {
        message.set_data(piece.data(), piece.size());
        upload.Send(message);
        return absl::OkStatus();
      }));
    }
    return upload.Finish().status();
  }

  const rpc::Client& controller_;
  bool with_history_;
  v1::RunRequest& request_;
  std::set<std::string> sent_submodules_;
};

}  // namespace

absl::Status PushRevisions(const rpc::Client& controller, bool with_history,
                           v1::RunRequest& request) {
  v1::ProjectConfig& config = *request.mutable_config();
  Pusher pusher(controller, with_history, request);
  if (config.repository().pushed()) {
    RETURN_IF_ERROR(pusher.PushProject());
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
    RETURN_IF_ERROR(WithContext("suite " + text::Quoted(suite.name()),
                                pusher.PushSuite(*suite.mutable_repository())));
  }
  return absl::OkStatus();
}

}  // namespace perflab::cli
