#include "common/http/client.h"

#include <httplib.h>

#include "absl/strings/ascii.h"
#include "common/status/status.h"

namespace perflab::http {
namespace {

constexpr size_t kLargestAnswer = size_t{64} << 20U;

}  // namespace

absl::StatusOr<Answer> Send(const Outgoing& request) {
  const std::string origin = OriginOf(request.url);
  httplib::Client client(origin);
  if (!client.is_valid()) return absl::UnavailableError(origin + " is not an HTTP server's URL");
  const auto timeout = absl::ToChronoSeconds(kClientTimeout);
  client.set_connection_timeout(timeout);
  client.set_read_timeout(timeout);
  client.set_write_timeout(timeout);
  client.set_url_encode(false);

  Answer answer;
  httplib::Request sent;
  sent.method = request.method;
  sent.path = request.url.substr(origin.size());
  if (!sent.path.starts_with('/')) sent.path.insert(0, "/");
  sent.headers = {request.headers.begin(), request.headers.end()};
  sent.set_header("User-Agent", "perflab/" PERFLAB_VERSION);
  if (!request.json.empty()) sent.set_header("Content-Type", "application/json");
  sent.body = request.json;
  sent.content_receiver = [&](const char* data, size_t size, uint64_t, uint64_t) {
    return answer.body.append(data, size).size() <= kLargestAnswer;
  };
  const httplib::Result result = client.send(sent);
  if (!result) {
    using httplib::Error;
    const Error error = result.error();
    const bool unsent = error == Error::Connection || error == Error::ConnectionTimeout ||
                        error == Error::SSLConnection || error == Error::SSLServerVerification;
    return absl::Status(unsent ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnknown,
                        absl::StrCat("no answer from ", origin, ": ", to_string(error)));
  }
  answer.status = result->status;
  for (const auto& [name, value] : result->headers)
    answer.headers[absl::AsciiStrToLower(name)] = value;
  return answer;
}

std::string OriginOf(const std::string& url) {
  return url.substr(0, url.find_first_of("/?#", url.find("//") + 2));
}

}  // namespace perflab::http
