#include "controller/controller.h"

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "common/grpc_server/server.h"
#include "common/protocol/json.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/periodic.h"
#include "controller/services/admin_service.h"
#include "controller/services/agents_service.h"
#include "controller/services/controller_service.h"
#include "controller/services/metrics_service.h"
#include "controller/services/outbox_service.h"
#include "controller/services/series_service.h"
#include "controller/services/tracking_service.h"
#include "controller/upkeep/backup.h"
#include "controller/upkeep/open_lab.h"
#include "controller/upkeep/salvage.h"

namespace perflab::controller {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kLongestBetweenSweeps = absl::Hours(1);
constexpr absl::Duration kBetweenWatchTicks = absl::Milliseconds(500);

// Logs a failure when it first appears, and not each second that it lasts.
std::jthread Repeatedly(absl::Duration interval, const std::function<absl::Status()>& work) {
  return system::RunPeriodically(absl::ToChronoMilliseconds(interval),
                                 [work, last = absl::Status()]() mutable {
                                   const absl::Status now = work();
                                   if (std::exchange(last, now) != now && !now.ok())
                                     system::Log(now.message());
                                 });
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
  std::optional<system::FileLock> folder_lock;
  std::unique_ptr<LabState> lab;
  std::optional<OpenCalls> calls;
  std::optional<Watcher> watcher;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<rpc::Server> server;
  std::unique_ptr<http::Server> metrics;
  std::jthread ticker;
  std::jthread sweeper;
  std::jthread watching;
};

Controller::Controller() : parts_(std::make_unique<Parts>()) {}

Controller::~Controller() {
  if (parts_->calls) parts_->calls->EndEndless();
}

absl::Status Restore(const fs::path& backups, uint32_t id, const fs::path& data) {
  return RestoreLab(backups, id, data);
}

absl::StatusOr<std::string> Salvage(const fs::path& data) { return SalvageLab(data); }

absl::StatusOr<std::unique_ptr<Controller>> Controller::Start(const ControllerOptions& options) {
  std::unique_ptr<Controller> self(new Controller());
  Parts& parts = *self->parts_;
  ASSIGN_OR_RETURN(parts.folder_lock, system::ClaimDataFolder(options.data));
  const fs::path data = fs::canonical(options.data);
  RETURN_IF_ERROR(system::RemoveTree(data / kAdminFile));
  if (fs::exists(data / kUnfinishedRestore)) {
    return BadInput(data.string(),
                    " holds a restore that did not finish; delete the folder, and restore again");
  }
  ASSIGN_OR_RETURN(parts.lab,
                   OpenLab(data, options.limits, {.reserved_bytes = options.reserved_bytes}));
  LabState& lab = *parts.lab;
  lab.is_private = options.is_private;
  lab.dispatcher.SetExtraRoundsRule(options.extra_rounds_rule);
  lab.dispatcher.SetPacer(options.pacer,
                          NoiseCache(options.noise.empty() ? data / "noise" : options.noise));
  OpenCalls& calls = parts.calls.emplace(lab.tokens);
  for (const auto make :
       {NewAdminService, NewAgentsService, NewControllerService, NewSeriesService})
    parts.services.push_back(make(lab, calls));
  parts.services.push_back(NewOutboxService(lab));
  Watcher& watcher = parts.watcher.emplace(lab);
  parts.services.push_back(NewTrackingService(lab, calls, watcher));

  rpc::ServerOptions serving{.listen = options.listen,
                             .certificate = lab.credentials.certificates.server,
                             .key = lab.credentials.certificates.server_key,
                             .authenticate = std::bind_front(&TokenRegistry::HolderOf, &lab.tokens),
                             .services = options.other_services};
  for (const auto& service : parts.services) serving.services.push_back(service.get());
  ASSIGN_OR_RETURN(parts.server, Serve(serving, data / "port"));
  parts.ticker = Repeatedly(absl::Seconds(1), [&lab, &calls] {
    calls.EndUnauthenticated();
    RETURN_IF_ERROR(lab.dispatcher.Tick());
    return lab.store.CheckSpace();
  });
  parts.watching = Repeatedly(kBetweenWatchTicks, [&watcher] { return watcher.Tick(); });
  const Retention retention = options.retention;
  RETURN_IF_ERROR(DeleteExpired(lab.store, retention, absl::Now()));
  parts.sweeper =
      Repeatedly(std::min({kLongestBetweenSweeps, retention.logs, retention.raw_files}),
                 [&lab, retention] { return DeleteExpired(lab.store, retention, absl::Now()); });
  if (options.metrics) {
    ASSIGN_OR_RETURN(parts.metrics, WithContext("--metrics", ServeMetrics(lab, *options.metrics)));
    system::Log("metrics are at https://", parts.metrics->address().Local().ToString(), "/metrics");
  }

  const rpc::Address& bound = parts.server->address();
  RETURN_IF_ERROR(system::WriteFile(data / "port", absl::StrCat(bound.port, "\n")));
  self->local_address_ = bound.Local().ToString();
  lab.SetAddress(bound.Advertised(options.advertise).ToString());
  self->connection_ = lab.Connection();
  self->connection_.set_token(lab.credentials.admin_token);
  RETURN_IF_ERROR(WriteConnections(data, self->connection_, lab.credentials));
  return self;
}

}  // namespace perflab::controller
