#include "cli/server/health_page.h"

#include <httplib.h>

#include "absl/strings/strip.h"
#include "common/status/status.h"

namespace perflab::cli {

HealthPage::HealthPage() : server_(std::make_unique<httplib::Server>()) {}

absl::StatusOr<std::unique_ptr<HealthPage>> HealthPage::Start(rpc::Address listen) {
  std::unique_ptr<HealthPage> page(new HealthPage());
  httplib::Server& server = *page->server_;
  // By default a second lab could share the port without an error.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_keep_alive_max_count(1);
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    const bool probe = request.path == "/healthz";
    response.status = probe ? 200 : 404;
    response.set_content(probe ? "ok\n" : "perflab serves only /healthz here\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  const std::string host(absl::StripSuffix(absl::StripPrefix(listen.host, "["), "]"));
  const int port = listen.port == 0 ? server.bind_to_any_port(host)
                                    : (server.bind_to_port(host, listen.port) ? listen.port : -1);
  if (port < 0) {
    return BadInput("cannot listen on ", listen.ToString(),
                    "; give another --web, or port 0 for any");
  }
  page->address_ = std::move(listen);
  page->address_.port = port;
  page->thread_ = std::jthread([&server] { server.listen_after_bind(); });
  // Until it runs, stop() would do nothing.
  while (!server.is_running()) std::this_thread::yield();
  return page;
}

HealthPage::~HealthPage() { server_->stop(); }

}  // namespace perflab::cli
