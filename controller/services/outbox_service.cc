#include "controller/services/outbox_service.h"

#include "common/grpc_server/server.h"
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
    const auto no_deletion = lab_.LockAgainstDeletion(request->project());
    const std::lock_guard one_at_a_time(lab_.projects[request->project()].outboxes);
    const absl::Status allowed =
        lab_.RequireProjectAndLeader(request->project(), request->analyzer());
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
