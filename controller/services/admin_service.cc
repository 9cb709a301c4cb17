#include "controller/services/admin_service.h"

#include "common/grpc_server/server.h"
#include "controller/registry/project_secrets.h"
#include "controller/services/paged_lists.h"
#include "controller/upkeep/backup.h"
#include "controller/upkeep/lab_check.h"
#include "controller/upkeep/project_deletion.h"
#include "perflab/v1/admin.grpc.pb.h"

namespace perflab::controller {
namespace {

class AdminService final : public v1::Admin::Service {
 public:
  using Context = grpc::ServerContext;

  AdminService(LabState& lab, OpenCalls& calls) : lab_(lab), calls_(calls) {}

  grpc::Status CreateToken(Context* context, const v1::CreateTokenRequest* request,
                           v1::CreateTokenResponse* response) override {
    return AsCaller(*context, response,
                    [&](const v1::Caller& caller) -> absl::StatusOr<v1::CreateTokenResponse> {
                      v1::CreateTokenResponse made;
                      ASSIGN_OR_RETURN(const std::string value, rpc::NewToken());
                      ASSIGN_OR_RETURN(*made.mutable_token(),
                                       lab_.tokens.Create(*request, value, caller.name()));
                      v1::Connection& connection = *made.mutable_connection() = lab_.Connection();
                      connection.set_token(value);
                      if (request->holder().role() != v1::ROLE_ANALYZER) return made;
                      connection.set_server_certificate(lab_.credentials.certificates.server);
                      connection.set_server_key(lab_.credentials.certificates.server_key);
                      return made;
                    });
  }

  grpc::Status ListTokens(Context* /*context*/, const v1::ListTokensRequest* request,
                          v1::ListTokensResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  grpc::Status RevokeToken(Context* context, const v1::RevokeTokenRequest* request,
                           v1::Token* response) override {
    return AsCaller(*context, response, [&](const v1::Caller& caller) {
      return lab_.tokens.Revoke(request->id(), caller.name());
    });
  }

  grpc::Status UpdateMachine(Context* context, const v1::UpdateMachineRequest* request,
                             v1::Machine* response) override {
    return AsCaller(*context, response,
                    [&](const v1::Caller& caller) { return Update(caller, *request); });
  }

  grpc::Status SetSecret(Context* context, const v1::Secret* request,
                         v1::Secret* response) override {
    return AsCaller(*context, response,
                    [&](const v1::Caller& caller) -> absl::StatusOr<v1::Secret> {
                      RETURN_IF_ERROR(controller::SetSecret(lab_.store, *request, caller.name()));
                      lab_.feed.NoteAlerts(request->project());
                      v1::Secret without_value = *request;
                      without_value.clear_value();
                      return without_value;
                    });
  }

  grpc::Status ListSecrets(Context* /*context*/, const v1::ListSecretsRequest* request,
                           v1::ListSecretsResponse* response) override {
    const absl::StatusOr<std::vector<v1::Secret>> secrets =
        SecretsOf(lab_.store, request->project());
    if (!secrets.ok()) return rpc::ToGrpc(secrets.status());
    for (const v1::Secret& secret : *secrets) (*response->add_secrets() = secret).clear_value();
    return grpc::Status::OK;
  }

  grpc::Status ListAudit(Context* /*context*/, const v1::ListAuditRequest* request,
                         v1::ListAuditResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  grpc::Status CreateBackup(Context* context, const v1::CreateBackupRequest* request,
                            v1::Backup* response) override {
    return AsCaller(*context, response, [&](const v1::Caller& caller) {
      return BackUp(lab_, *request, caller.name());
    });
  }

  grpc::Status Check(Context* /*context*/, const v1::CheckRequest* /*request*/,
                     v1::CheckResponse* response) override {
    return rpc::Reply(CheckLab(lab_), response);
  }

  grpc::Status DeleteProject(Context* context, const v1::DeleteProjectRequest* request,
                             v1::Project* response) override {
    return AsCaller(*context, response, [&](const v1::Caller& caller) {
      return controller::DeleteProject(lab_, request->project(), caller.name());
    });
  }

 private:
  // For a change. It may have revoked a token, so calls without a valid one end before the reply.
  template <typename Response, typename Change>
  grpc::Status AsCaller(const Context& context, Response* response, const Change& change) {
    const absl::StatusOr<v1::Caller> caller = lab_.tokens.HolderOf(rpc::TokenOf(context));
    if (!caller.ok()) return rpc::ToGrpc(caller.status());
    absl::StatusOr<Response> changed = change(*caller);
    calls_.EndUnauthenticated();
    return rpc::Reply(std::move(changed), response);
  }

  absl::StatusOr<v1::Machine> Update(const v1::Caller& caller, v1::UpdateMachineRequest request) {
    const v1::Standing& standing = request.standing();
    if (standing.mode() == v1::Standing::MODE_RETIRED && caller.role() != v1::ROLE_ADMIN) {
      return absl::PermissionDeniedError(
          "only an admin may retire a machine; an operator can drain it");
    }
    if (standing.mode() == v1::Standing::MODE_RESERVED && standing.reserved_for().empty()) {
      request.mutable_standing()->set_reserved_for(caller.name());
    }
    ASSIGN_OR_RETURN(v1::Machine machine, lab_.dispatcher.UpdateMachine(request, caller.name()));
    lab_.dispatcher.Describe(machine);
    return machine;
  }

  LabState& lab_;
  OpenCalls& calls_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAdminService(LabState& lab, OpenCalls& calls) {
  return std::make_unique<AdminService>(lab, calls);
}

}  // namespace perflab::controller
