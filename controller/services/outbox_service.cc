#include "controller/services/outbox_service.h"

#include "common/grpc_server/server.h"
#include "controller/store/records.h"
#include "controller/tracking/outbox_store.h"
#include "perflab/v1/outbox.grpc.pb.h"

namespace perflab::controller {
namespace {

class OutboxService final : public v1::Outbox::Service {
 public:
  explicit OutboxService(LabState& lab) : lab_(lab) {}

  grpc::Status UpdateOutbox(grpc::ServerContext* /*context*/,
                            const v1::UpdateOutboxRequest* request,
                            v1::OutboxState* response) override {
    ProjectLocks& locks = lab_.projects[request->project()];
    const std::shared_lock project_stays(locks.existence);
    const std::lock_guard one_at_a_time(locks.outboxes);
    absl::Status allowed = RequireProject(lab_.store, request->project());
    allowed.Update(lab_.feed.RequireLeader(request->analyzer()));
    if (!allowed.ok()) return rpc::ToGrpc(allowed);
    return rpc::Reply(controller::UpdateOutbox(lab_.store, *request), response);
  }

 private:
  LabState& lab_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewOutboxService(LabState& lab) {
  return std::make_unique<OutboxService>(lab);
}

}  // namespace perflab::controller
