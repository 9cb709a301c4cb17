#include "common/http/server.h"

#include <httplib.h>
#include "absl/strings/strip.h"
#include "common/status/status.h"

namespace perflab::http {

Server::Server(std::unique_ptr<httplib::Server> server) : server_(std::move(server)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  std::unique_ptr<Server> self(
      new Server(options.key.empty() ? std::make_unique<httplib::Server>()
                                     : std::make_unique<httplib::SSLServer>(
                                           options.certificate.c_str(), options.key.c_str())));
  httplib::Server& server = *self->server_;
  // By default a second lab could share the port without an error.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_keep_alive_max_count(1);
  server.set_pre_routing_handler([answer = options.answer](const httplib::Request& request,
                                                           httplib::Response& sent) {
    Response response = {404, "there is only /healthz here\n"};
    if (request.path == "/healthz") {
      response = {200, "ok\n"};
    } else if (answer) {
      response = answer({request.path, std::string(absl::StripPrefix(
                                           request.get_header_value("Authorization"), "Bearer "))});
    }
    sent.status = response.status;
    sent.set_content(response.text, "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  const rpc::Address& listen = options.listen;
  const std::string host(absl::StripSuffix(absl::StripPrefix(listen.host, "["), "]"));
  const int port = listen.port == 0 ? server.bind_to_any_port(host)
                                    : (server.bind_to_port(host, listen.port) ? listen.port : -1);
  if (port < 0)
    return BadInput("cannot listen on ", listen.ToString(), "; give another port, or 0 for any");
  self->address_ = {.host = listen.host, .port = port};
  self->thread_ = std::jthread([&server] { server.listen_after_bind(); });
  // Until it runs, stop() would do nothing.
  while (!server.is_running()) std::this_thread::yield();
  return self;
}

Server::~Server() { server_->stop(); }

}  // namespace perflab::http
