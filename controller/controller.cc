#include "controller/controller.h"

#include "absl/strings/numbers.h"
#include "common/rpc/json.h"
#include "common/rpc/server.h"
#include "common/system/files.h"
#include "common/system/lock.h"
#include "common/system/log.h"
#include "common/system/periodic.h"
#include "controller/lab_state.h"
#include "controller/services/agents_service.h"
#include "controller/services/controller_service.h"

namespace perflab::controller {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<LabState>> OpenLab(const fs::path& data, SchedulerLimits limits) {
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(data / "store"));
  ASSIGN_OR_RETURN(Credentials credentials, Credentials::LoadOrCreate(data / "secrets"));
  auto lab = std::make_unique<LabState>(data, std::move(store), std::move(credentials), limits);
  RETURN_IF_ERROR(system::RemoveTree(lab->scratch));
  RETURN_IF_ERROR(system::MakeFolder(lab->scratch));
  RETURN_IF_ERROR(lab->machines.Load());
  RETURN_IF_ERROR(lab->dispatcher.Recover());
  return lab;
}

absl::StatusOr<std::unique_ptr<rpc::Server>> Serve(const rpc::ServerOptions& options,
                                                   const fs::path& port_file) {
  rpc::ServerOptions as_before = options;
  if (options.listen.port == 0 &&
      absl::SimpleAtoi(system::ReadFile(port_file, system::kMiB).value_or(""),
                       &as_before.listen.port)) {
    if (auto server = rpc::Server::Start(as_before); server.ok()) return server;
  }
  return rpc::Server::Start(options);
}

absl::Status WriteConnections(const fs::path& data, v1::Connection connection,
                              const Credentials& credentials) {
  connection.set_token(credentials.join_token);
  RETURN_IF_ERROR(rpc::WriteSecretJsonFile(data / kJoinFile, connection));
  connection.set_token(credentials.analyzer_token);
  connection.set_server_certificate(credentials.certificates.server);
  connection.set_server_key(credentials.certificates.server_key);
  return rpc::WriteSecretJsonFile(data / kAnalyzerFile, connection);
}

}  // namespace

// In the order in which they depend on each other.
struct Controller::Parts {
  std::optional<system::FileLock> claim;
  std::unique_ptr<LabState> lab;
  std::unique_ptr<grpc::Service> agents;
  std::unique_ptr<grpc::Service> controller;
  std::unique_ptr<rpc::Server> server;
  std::jthread ticker;
};

Controller::Controller() : parts_(std::make_unique<Parts>()) {}

Controller::~Controller() = default;

absl::StatusOr<std::unique_ptr<Controller>> Controller::Start(const ControllerOptions& options) {
  std::unique_ptr<Controller> self(new Controller());
  Parts& parts = *self->parts_;
  ASSIGN_OR_RETURN(parts.claim, system::ClaimDataFolder(options.data));
  const fs::path data = fs::canonical(options.data);
  RETURN_IF_ERROR(system::RemoveTree(data / kAdminFile));
  ASSIGN_OR_RETURN(parts.lab, OpenLab(data, options.limits));
  LabState& lab = *parts.lab;
  parts.agents = NewAgentsService(lab);
  parts.controller = NewControllerService(lab);

  rpc::ServerOptions serving{.listen = options.listen,
                             .certificate = lab.credentials.certificates.server,
                             .key = lab.credentials.certificates.server_key,
                             .authenticate = std::bind_front(&LabState::Authenticate, &lab),
                             .services = options.other_services};
  serving.services.insert(serving.services.end(), {parts.agents.get(), parts.controller.get()});
  ASSIGN_OR_RETURN(parts.server, Serve(serving, data / "port"));
  parts.ticker = system::Periodically(std::chrono::seconds(1), [&lab] {
    if (const absl::Status ticked = lab.dispatcher.Tick(); !ticked.ok())
      system::Log(ticked.message());
  });

  const rpc::Address& bound = parts.server->address();
  RETURN_IF_ERROR(system::WriteFile(data / "port", absl::StrCat(bound.port, "\n")));
  self->local_address_ = bound.Local().ToString();
  self->connection_.set_controller(bound.Advertised(options.advertise).ToString());
  self->connection_.set_certificate_authority(lab.credentials.certificates.authority);
  self->connection_.set_token(lab.credentials.admin_token);
  RETURN_IF_ERROR(WriteConnections(data, self->connection_, lab.credentials));
  return self;
}

}  // namespace perflab::controller
