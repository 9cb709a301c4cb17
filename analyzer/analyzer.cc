#include "analyzer/analyzer.h"

#include <optional>

#include "analyzer/service.h"
#include "common/grpc_server/server.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "perflab/v1/controller.grpc.pb.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kAnnounceInterval = absl::Seconds(1);
constexpr absl::Duration kAnnounceTimeout = absl::Seconds(5);

// The analyzer keeps no tokens: the controller says who holds one.
absl::StatusOr<v1::Caller> AuthenticateAtController(const rpc::Client& controller,
                                                    const std::string& token) {
  ASSIGN_OR_RETURN(const v1::Lab lab, controller.WithToken(token).Call(
                                          &v1::Controller::Stub::GetLab, v1::GetLabRequest()));
  return lab.caller();
}

// Tells the controller this analyzer's address again and again, and logs when that starts or stops
// working. Fails only if the controller refuses the analyzer's token.
absl::Status AnnounceUntilStopped(const rpc::Client& controller, const std::string& address) {
  v1::AnnounceAnalyzerRequest announcement;
  announcement.set_address(address);
  std::optional<bool> last_succeeded;
  do {
    controller.WaitForConnection();
    absl::Status status =
        controller.Call(&v1::Controller::Stub::AnnounceAnalyzer, announcement, kAnnounceTimeout)
            .status();
    if (absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status)) return status;
    if (last_succeeded == status.ok()) continue;
    last_succeeded = status.ok();
    system::Log(status.ok() ? "the analyzer is ready at " + address
                            : absl::StrCat(status.message(), "; trying again until it answers"));
  } while (!system::WaitForStop(kAnnounceInterval));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunAnalyzer(const AnalyzerOptions& options) {
  const v1::Connection& lab = options.lab;
  if (lab.server_key().empty()) {
    return BadInput("this connection file has no key to serve with; give the lab's analyzer.json");
  }
  const rpc::Client controller("controller", lab.controller(), lab.certificate_authority(),
                               lab.token());
  const std::unique_ptr<Service> service = Service::Create();
  RETURN_IF_ERROR(service->Connect(controller, options.web.site));
  ASSIGN_OR_RETURN(
      const auto server,
      rpc::Server::Start({.listen = options.listen,
                          .certificate = lab.server_certificate(),
                          .key = lab.server_key(),
                          .authenticate = std::bind_front(AuthenticateAtController, controller),
                          .services = {service->grpc_service()}}));
  const rpc::Client self("analyzer", server->address().Local().ToString(),
                         lab.certificate_authority(), lab.token());
  ASSIGN_OR_RETURN(const auto web,
                   WithContext("--web", WebSite::Start(options.web, {controller, self})));
  system::Log("its pages are at ", web->url());
  service->StartTracking(lab.certificate_authority());
  return AnnounceUntilStopped(controller,
                              server->address().Advertised(options.advertise).ToString());
}

}  // namespace perflab::analyzer
