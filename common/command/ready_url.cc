#include "common/command/ready_url.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::command {
namespace {

constexpr int kHttpPort = 80;
constexpr int kHttpsPort = 443;

ReadyUrl::Scheme SchemeNamed(absl::string_view name) {
  if (absl::EqualsIgnoreCase(name, "tcp")) return ReadyUrl::Scheme::kTcp;
  if (absl::EqualsIgnoreCase(name, "https")) return ReadyUrl::Scheme::kHttps;
  return ReadyUrl::Scheme::kHttp;
}

}  // namespace

absl::StatusOr<ReadyUrl> ReadyUrl::Parse(absl::string_view text, int port,
                                         PlaceholderValues values) {
  static const RE2 parts(
      R"((?i)(https?|tcp)://((\[[^\]]*\]|[^:/?]+)(?::(\d{1,5}))?)([/?][!-~]*)?)");
  static const RE2 local_host(R"((?i)localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])");
  values["host"] = {kLoopbackHost};
  values["port"] = {absl::StrCat(port)};
  ReadyUrl url{.text = ExpandText(absl::StripAsciiWhitespace(text), values)};
  std::string scheme;
  std::string digits;
  const bool matches =
      RE2::FullMatch(url.text, parts, &scheme, &url.authority, &url.host, &digits, &url.path);
  url.scheme = SchemeNamed(scheme);
  if (!absl::SimpleAtoi(digits, &url.port) && url.scheme != Scheme::kTcp)
    url.port = url.scheme == Scheme::kHttps ? kHttpsPort : kHttpPort;
  if (!matches || url.port < 1 || url.port > UINT16_MAX) {
    return BadInput("\"ready\" is ", text::Quoted(text), "; it takes a URL such as ",
                    R"("http://127.0.0.1:{port}/health", or "tcp://127.0.0.1:{port}")");
  }
  if (!RE2::FullMatch(url.host, local_host)) {
    return BadInput("\"ready\" names the host ", text::Quoted(url.host),
                    ", but it is asked on the server's own machine; write 127.0.0.1");
  }
  if (url.host == "[::1]") url.host = "::1";
  if (url.host == "0.0.0.0") url.host = kLoopbackHost;
  if (!url.path.starts_with('/')) url.path.insert(0, "/");
  return url;
}

}  // namespace perflab::command
