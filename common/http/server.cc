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

using Answerer = std::function<Response(const Request&)>;

// The library does not show a handler its socket, but serves each connection on one thread.
struct Serving {
  SlowClients* slow_clients = nullptr;
  std::shared_ptr<SlowClients::Connection> connection;
};
thread_local Serving serving;

class Pool final : public httplib::TaskQueue {
 public:
  explicit Pool(size_t threads) : slow_clients_(threads / 4), threads_(threads) {}

  void enqueue(std::function<void()> serve) override {
    threads_.enqueue([this, serve = std::move(serve)] {
      serving = {&slow_clients_};
      serve();
      serving = {};
    });
  }

  void shutdown() override { threads_.shutdown(); }

 private:
  SlowClients slow_clients_;
  httplib::ThreadPool threads_;
};

void WatchClient(int socket) {
  if (serving.connection == nullptr) serving.connection = serving.slow_clients->Watch(socket);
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

Request Translated(const httplib::Request& sent) {
  serving.connection->SetAwaited(false);
  Request request{.path = sent.path,
                  .query = sent.params,
                  .is_abandoned = [client = serving.connection] { return client->HasHungUp(); }};
  for (const auto& [name, value] : sent.headers)
    request.headers[absl::AsciiStrToLower(name)] = value;
  return request;
}

absl::StatusOr<std::vector<BodyPart>> ReadParts(const httplib::Request& sent,
                                            const httplib::ContentReader& reader, size_t limit) {
  std::vector<BodyPart> parts;
  if (!sent.has_header("Content-Length") && !sent.has_header("Transfer-Encoding")) return parts;
  size_t bytes = 0;
  const auto take = [&](const char* data, size_t size) {
    bytes += size;
    if (bytes <= limit) parts.back().bytes.append(data, size);
    return bytes <= limit;
  };
  const auto start = [&](const httplib::MultipartFormData& file) {
    parts.push_back({file.filename.empty() ? file.name : file.filename});
    return (bytes += sizeof(BodyPart) + parts.back().name.size()) <= limit;
  };
  const bool too_long = sent.get_header_value<uint64_t>("Content-Length") > limit;
  if (!sent.is_multipart_form_data()) parts.emplace_back();
  if (!too_long && (sent.is_multipart_form_data() ? reader(start, take) : reader(take)))
    return parts;
  if (!too_long && bytes <= limit) return BadInput("the request's body was cut short");
  return absl::ResourceExhaustedError(
      absl::StrCat("this takes a body of at most ", limit, " bytes"));
}

void Respond(const httplib::Request& asked, const Response& response, httplib::Response& sent) {
  // The library prefers Brotli, at a level that takes seconds for each megabyte.
  if (absl::StrContains(asked.get_header_value("Accept-Encoding"), "br"))
    const_cast<httplib::Request&>(asked).headers.find("Accept-Encoding")->second = "gzip";
  sent.status = response.status;
  for (const auto& [name, value] : response.headers) sent.set_header(name, value);
  if (!response.more) return sent.set_content(response.text, response.type);
  sent.set_chunked_content_provider(
      response.type, [response](size_t offset, httplib::DataSink& sink) {
        const std::string piece =
            offset == 0 && !response.text.empty() ? response.text : response.more();
        if (!piece.empty()) return sink.write(piece.data(), piece.size());
        sink.done();
        return true;
      });
}

void Route(httplib::Server& server, const Answerer& answer) {
  server.set_pre_routing_handler([answer](const httplib::Request& asked, httplib::Response& sent) {
    if (asked.method == "POST" || asked.method == "PUT")
      return httplib::Server::HandlerResponse::Unhandled;
    if (asked.method != "GET" && asked.method != "HEAD") {
      Respond(asked, {405, "only GET, HEAD, POST and PUT are served\n"}, sent);
    } else {
      Respond(asked, asked.path == "/healthz" ? Response{200, "ok\n"} : answer(Translated(asked)),
              sent);
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  const httplib::Server::HandlerWithContentReader with_body =
      [answer](const httplib::Request& asked, httplib::Response& sent,
               const httplib::ContentReader& reader) {
        Request request = Translated(asked);
        request.is_write = true;
        bool was_read = false;
        request.read_body = [&](size_t limit) {
          was_read = true;
          serving.connection->SetAwaited(limit <= kLargestSmallBody);
          auto parts = ReadParts(asked, reader, limit);
          serving.connection->SetAwaited(false);
          return parts;
        };
        Respond(asked, answer(request), sent);
        // Closing on a client that is still sending resets it, and it may miss why it was refused.
        if (!was_read) request.read_body(kLargestSmallBody).IgnoreError();
      };
  // A path that no handler matched would have its body read whole.
  server.Post(R"([\s\S]*)", with_body).Put(R"([\s\S]*)", with_body);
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
  server.new_task_queue = [threads = options.threads] { return new Pool(threads); };
  Route(server, options.answer);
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
