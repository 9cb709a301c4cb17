#include "common/http/server.h"

#include <httplib.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/http/slow_clients.h"
#include "common/rpc/secrets.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::http {
namespace {

// Only callers with a token may send more, and they may take their time.
constexpr size_t kLargestSmallBody = size_t{1} << 20U;

using Handler = std::function<Response(const Request&)>;

// The library does not show a handler its socket, but serves each connection on one thread.
struct ThreadState {
  SlowClients* slow_clients = nullptr;
  std::shared_ptr<SlowClients::Connection> connection;
};
thread_local ThreadState current;

class WatchedThreadPool final : public httplib::TaskQueue {
 public:
  explicit WatchedThreadPool(size_t threads) : slow_clients_(threads / 4), threads_(threads) {}

  void enqueue(std::function<void()> serve) override {
    threads_.enqueue([this, serve = std::move(serve)] {
      current = {&slow_clients_};
      serve();
      current = {};
    });
  }

  void shutdown() override { threads_.shutdown(); }

 private:
  SlowClients slow_clients_;
  httplib::ThreadPool threads_;
};

void WatchClient(int socket) {
  if (current.connection == nullptr) current.connection = current.slow_clients->Watch(socket);
}

class PlainServer final : public httplib::Server {
  bool process_and_close_socket(socket_t socket) override {
    const system::Descriptor closed(socket);
    WatchClient(socket);
    const bool served = httplib::detail::process_client_socket(
        socket, read_timeout_sec_, read_timeout_usec_, write_timeout_sec_, write_timeout_usec_,
        [&](httplib::Stream& stream) {
          bool ignored = false;
          return process_request(stream, /*close_connection=*/true, ignored, nullptr);
        });
    shutdown(socket, SHUT_RDWR);
    return served;
  }
};

absl::StatusOr<std::unique_ptr<httplib::Server>> NewServer(const ServerOptions& options) {
  if (options.key.empty()) return std::make_unique<PlainServer>();
  ASSIGN_OR_RETURN(const std::string certificate,
                   system::ReadFile(options.certificate, system::kMiB));
  ASSIGN_OR_RETURN(const std::string key, system::ReadFile(options.key, system::kMiB));
  RETURN_IF_ERROR(
      rpc::CheckKeyPair(options.certificate.string(), certificate, options.key.string(), key));
  auto server =
      std::make_unique<httplib::SSLServer>(options.certificate.c_str(), options.key.c_str());
  if (!server->is_valid()) {
    return BadInput("cannot use ", options.certificate.string(), " and ", options.key.string(),
                    "; give a certificate and its key, as PEM files");
  }
  // First called before the handshake reads anything.
  SSL_CTX_set_info_callback(server->ssl_context(),
                            [](const SSL* tls, int, int) { WatchClient(SSL_get_fd(tls)); });
  return server;
}

Request ToRequest(const httplib::Request& incoming) {
  current.connection->SetWaitingForClient(false);
  Request request{.path = incoming.path,
                  .query = incoming.params,
                  .is_abandoned = [client = current.connection] { return client->HasHungUp(); }};
  for (const auto& [name, value] : incoming.headers)
    request.headers[absl::AsciiStrToLower(name)] = value;
  return request;
}

absl::Status BodyTooLarge(size_t limit) {
  return absl::ResourceExhaustedError(
      absl::StrCat("this takes a body of at most ", limit, " bytes"));
}

absl::StatusOr<std::vector<BodyPart>> ReadParts(const httplib::Request& incoming,
                                                const httplib::ContentReader& reader,
                                                size_t limit) {
  std::vector<BodyPart> parts;
  if (!incoming.has_header("Content-Length") && !incoming.has_header("Transfer-Encoding"))
    return parts;
  if (incoming.get_header_value<uint64_t>("Content-Length") > limit) return BodyTooLarge(limit);
  size_t bytes = 0;
  const auto append = [&](const char* data, size_t size) {
    bytes += size;
    if (bytes <= limit) parts.back().bytes.append(data, size);
    return bytes <= limit;
  };
  const auto start_part = [&](const httplib::MultipartFormData& file) {
    parts.push_back({file.filename.empty() ? file.name : file.filename});
    bytes += sizeof(BodyPart) + parts.back().name.size();
    return bytes <= limit;
  };
  const bool is_form = incoming.is_multipart_form_data();
  if (!is_form) parts.emplace_back();
  const bool complete = is_form ? reader(start_part, append) : reader(append);
  if (complete) return parts;
  return bytes <= limit ? BadInput("the request's body was cut short") : BodyTooLarge(limit);
}

void Respond(const httplib::Request& incoming, const Response& response,
             httplib::Response& outgoing) {
  // The library prefers Brotli, at a level that takes seconds for each megabyte.
  if (absl::StrContains(incoming.get_header_value("Accept-Encoding"), "br"))
    const_cast<httplib::Request&>(incoming).headers.find("Accept-Encoding")->second = "gzip";
  outgoing.status = response.status;
  for (const auto& [name, value] : response.headers) outgoing.set_header(name, value);
  if (!response.more) return outgoing.set_content(response.text, response.type);
  outgoing.set_chunked_content_provider(
      response.type, [response](size_t offset, httplib::DataSink& sink) {
        const std::string piece =
            offset == 0 && !response.text.empty() ? response.text : response.more();
        if (!piece.empty()) return sink.write(piece.data(), piece.size());
        sink.done();
        return true;
      });
}

// For any method but POST and PUT.
Response AnswerWithoutBody(const Handler& answer, const httplib::Request& incoming) {
  if (incoming.method != "GET" && incoming.method != "HEAD")
    return {405, "only GET, HEAD, POST and PUT are served\n"};
  if (incoming.path == "/healthz") return {200, "ok\n"};
  return answer(ToRequest(incoming));
}

void ServeWithBody(const Handler& answer, const httplib::Request& incoming,
                   httplib::Response& outgoing, const httplib::ContentReader& reader) {
  Request request = ToRequest(incoming);
  request.is_write = true;
  bool was_read = false;
  request.read_body = [&](size_t limit) {
    was_read = true;
    current.connection->SetWaitingForClient(limit <= kLargestSmallBody);
    auto parts = ReadParts(incoming, reader, limit);
    current.connection->SetWaitingForClient(false);
    return parts;
  };
  Respond(incoming, answer(request), outgoing);
  // Closing on a client that is still sending resets it, and it may miss why it was refused.
  if (!was_read) request.read_body(kLargestSmallBody).IgnoreError();
}

void Route(httplib::Server& server, const Handler& answer) {
  server.set_pre_routing_handler(
      [answer](const httplib::Request& incoming, httplib::Response& outgoing) {
        if (incoming.method == "POST" || incoming.method == "PUT")
          return httplib::Server::HandlerResponse::Unhandled;
        Respond(incoming, AnswerWithoutBody(answer, incoming), outgoing);
        return httplib::Server::HandlerResponse::Handled;
      });
  const httplib::Server::HandlerWithContentReader with_body =
      std::bind_front(ServeWithBody, answer);
  // A path that no handler matched would have its body read whole.
  server.Post(R"([\s\S]*)", with_body).Put(R"([\s\S]*)", with_body);
}

// Gives the port, or a negative number on failure.
int Bind(httplib::Server& server, const rpc::Address& address) {
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
  if (address.port == 0) return server.bind_to_any_port(host);
  return server.bind_to_port(host, address.port) ? address.port : -1;
}

}  // namespace

std::string Request::Header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

std::string Request::Parameter(const std::string& name) const {
  return query.contains(name) ? query.find(name)->second : "";
}

std::vector<std::string> Request::Parameters(const std::string& name) const {
  std::vector<std::string> values;
  for (auto [one, end] = query.equal_range(name); one != end; ++one) values.push_back(one->second);
  return values;
}

std::string Request::BearerToken() const {
  const std::string header = Header("authorization");
  return absl::StartsWithIgnoreCase(header, "Bearer ") ? header.substr(header.find(' ') + 1) : "";
}

std::string Request::Cookie(const std::string& name) const {
  const std::string header = Header("cookie");
  for (absl::string_view cookie : absl::StrSplit(header, "; ")) {
    if (absl::ConsumePrefix(&cookie, name + "=")) return std::string(cookie);
  }
  return "";
}

Server::Server(std::unique_ptr<httplib::Server> server) : server_(std::move(server)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<httplib::Server> made, NewServer(options));
  std::unique_ptr<Server> self(new Server(std::move(made)));
  httplib::Server& server = *self->server_;
  // By default a second lab could share the port without an error.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // A body that was left unread must not be taken for the next request.
  server.set_keep_alive_max_count(1);
  server.new_task_queue = [threads = options.threads] { return new WatchedThreadPool(threads); };
  Route(server, options.answer);
  const rpc::Address& listen = options.listen;
  const int port = Bind(server, listen);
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
