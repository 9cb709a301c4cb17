#include "agent/tasks/network.h"

// Before Asio, which forgets it.
#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "absl/strings/match.h"
#include "common/status/status.h"

namespace perflab::agent {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;

// One connection, whose every step ends by the same deadline.
class UrlProbe {
 public:
  UrlProbe(const command::ReadyUrl& url, absl::Duration timeout)
      : url_(url),
        deadline_(std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(timeout)) {}

  ProbeResult Run() {
    // Programs differ in which of the two they take "localhost" for.
    const bool is_localhost = absl::EqualsIgnoreCase(url_.host, "localhost");
    std::vector addresses = {tcp::endpoint(
        asio::ip::make_address(is_localhost ? command::kLoopbackHost : url_.host), url_.port)};
    if (is_localhost) addresses.emplace_back(asio::ip::address_v6::loopback(), url_.port);
    if (!Await([&](auto done) { asio::async_connect(socket_, addresses, done); }))
      return LastError();
    if (url_.scheme == command::ReadyUrl::Scheme::kTcp) return {.answered = true};
    if (url_.scheme == command::ReadyUrl::Scheme::kHttp) return Get(socket_);
    asio::ssl::context settings(asio::ssl::context::tls_client);
    asio::ssl::stream<tcp::socket&> secure(socket_, settings);
    if (!Await([&](auto done) { secure.async_handshake(asio::ssl::stream_base::client, done); }))
      return LastError();
    return Get(secure);
  }

 private:
  ProbeResult LastError() const { return {.problem = error_.message()}; }

  // True if the step that `start` starts has worked in time.
  template <typename Start>
  bool Await(const Start& start) {
    error_ = asio::error::timed_out;
    start([this](const Error& error, auto&&... /*result*/) { error_ = error; });
    events_.restart();
    events_.run_until(deadline_);
    if (events_.stopped()) return !error_;
    // The step refers to its caller's buffers until it has been cancelled.
    socket_.close();
    events_.run();
    error_ = asio::error::timed_out;
    return false;
  }

  template <typename Stream>
  ProbeResult Get(Stream& stream) {
    constexpr unsigned kHttp11 = 11;
    http::request<http::empty_body> request(http::verb::get, url_.path, kHttp11);
    request.set(http::field::host, url_.authority);
    request.set(http::field::user_agent, "perflab-agent");
    request.keep_alive(false);
    boost::beast::flat_buffer buffer;
    http::response_parser<http::string_body> answer;
    if (!Await([&](auto done) { http::async_write(stream, request, done); }) ||
        !Await([&](auto done) { http::async_read_header(stream, buffer, answer, done); }))
      return LastError();
    const unsigned status = answer.get().result_int();
    // A simple server dies of SIGPIPE if its answer is not read to the end.
    if (!answer.is_done())
      Await([&](auto done) { http::async_read(stream, buffer, answer, done); });
    if (status / 100 == 2) return {.answered = true};
    return {.problem = absl::StrCat("status ", status)};
  }

  const command::ReadyUrl& url_;
  const std::chrono::steady_clock::time_point deadline_;
  asio::io_context events_;
  tcp::socket socket_{events_};
  Error error_;
};

}  // namespace

absl::StatusOr<int> FreePort() {
  try {
    asio::io_context events;
    return tcp::socket(events, tcp::endpoint(tcp::v4(), 0)).local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    return Failure("cannot find a free port: ", error.what());
  }
}

ProbeResult ProbeUrl(const command::ReadyUrl& url, absl::Duration timeout) {
  try {
    return UrlProbe(url, timeout).Run();
  } catch (const boost::system::system_error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace perflab::agent
