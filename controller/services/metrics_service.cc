#include "controller/services/metrics_service.h"

#include "controller/upkeep/prometheus_metrics.h"

namespace perflab::controller {

absl::StatusOr<std::unique_ptr<http::Server>> ServeMetrics(LabState& lab,
                                                           const rpc::Address& listen) {
  const auto answer = [&lab](const http::Request& request) -> http::Response {
    const absl::StatusOr<v1::Caller> caller = lab.tokens.HolderOf(request.BearerToken());
    if (!caller.ok()) return {401, absl::StrCat(caller.status().message(), "\n")};
    if (caller->role() != v1::ROLE_VIEWER && caller->role() != v1::ROLE_OPERATOR &&
        caller->role() != v1::ROLE_ADMIN) {
      return {403, "metrics need a viewer's token\n"};
    }
    if (request.path != "/metrics") return {404, "there is only /metrics and /healthz here\n"};
    const absl::StatusOr<std::string> metrics = MetricsOf(lab);
    return metrics.ok() ? http::Response{200, *metrics}
                        : http::Response{500, absl::StrCat(metrics.status().message(), "\n")};
  };
  return http::Server::Start({.listen = listen,
                              .certificate = lab.data / "secrets/server.pem",
                              .key = lab.data / "secrets/server.key",
                              .answer = answer});
}

}  // namespace perflab::controller
