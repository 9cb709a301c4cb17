#include "analyzer/web/site.h"

#include <re2/re2.h>
#include <nlohmann/json.hpp>
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "analyzer/web/file_routes.h"
#include "analyzer/web/matrix_routes.h"
#include "analyzer/web/responses.h"
#include "analyzer/web/upload_route.h"
#include "common/rpc/secrets.h"
#include "common/system/os.h"
#include "common/text/escape.h"
#include "model/display_text.h"
#include "web/assets.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kWebThreads = 96;

constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

// "example.com:8080" of a URL, or of itself.
std::string AuthorityOf(const std::string& url) {
  const size_t start = absl::StrContains(url, "://") ? url.find("://") + 3 : 0;
  return absl::AsciiStrToLower(url.substr(start, url.find('/', start) - start));
}

std::string HostOf(const std::string& url) {
  static const RE2 port(":[0-9]*$");
  std::string host = AuthorityOf(url);
  RE2::Replace(&host, port, "");
  return host;
}

// "/perf" of "https://example.com/perf/". Empty for a URL without a path.
std::string PrefixOf(const std::string& url) {
  static const RE2 parts("[^/]*//[^/]*(.*)/");
  std::string prefix;
  return RE2::FullMatch(url, parts, &prefix) ? prefix : "";
}

bool IsPage(const std::string& path) {
  static const std::set<std::string> pages = {"/",      "/matrix",        "/history", "/alerts",
                                              "/alert", "/investigation", "/runs",    "/run",
                                              "/fleet", "/commit"};
  return pages.contains(path);
}

std::string TargetOf(const http::Request& request) {
  std::string target = request.path;
  for (const auto& [name, value] : request.query)
    absl::StrAppend(&target, target == request.path ? "?" : "&", text::EscapeUrl(name), "=",
                    text::EscapeUrl(value));
  return target;
}

// Its links are relative, and every page is one level deep, so they hold under any prefix.
http::Response AppPage(const Visitor& visitor) {
  return PageResponse(
      200,
      R"(<link rel="icon" href="assets/icon.svg"><link rel="stylesheet" href="assets/style.css">)"
      R"(<script src="assets/app.js" defer></script>)",
      absl::StrCat(R"(<div id="app" data-role=")", model::EnumText(visitor.caller.role()),
                   "\" data-name=\"", text::EscapeHtml(visitor.caller.name()), "\"></div>",
                   "<noscript>These pages need JavaScript.</noscript>"));
}

absl::StatusOr<http::Response> AssetResponse(const std::string& path) {
  static const std::map<std::string, std::string> types = {
      {"/assets/app.js", "text/javascript; charset=utf-8"},
      {"/assets/style.css", "text/css; charset=utf-8"},
      {"/assets/icon.svg", "image/svg+xml"}};
  if (!types.contains(path)) return NotFound("there is nothing at ", text::Quoted(path));
  return http::Response{200, std::string(web::Asset(path.substr(path.rfind('/') + 1))),
                        types.at(path)};
}

}  // namespace

WebSite::WebSite(const WebOptions& options, LabServices own, const std::string& owner_code)
    : owner_code_(owner_code),
      public_origin_(AuthorityOf(options.site.url)),
      prefix_(PrefixOf(options.site.url)),
      host_names_{"localhost", HostOf(system::HostName()), HostOf(options.listen.host),
                  HostOf(options.advertise), HostOf(options.site.url)},
      sign_in_(std::move(own),
               {.open_reading = options.site.open,
                .secure = !options.key.empty() || options.site.url.starts_with("https:"),
                .prefix = prefix_,
                .owner_code = owner_code,
                .owner_token = options.owner_token}) {
  host_names_.erase("");
}

absl::StatusOr<std::unique_ptr<WebSite>> WebSite::Start(const WebOptions& options,
                                                        LabServices own) {
  ASSIGN_OR_RETURN(const std::string code, rpc::NewToken());
  std::unique_ptr<WebSite> site(new WebSite(options, std::move(own), code));
  ASSIGN_OR_RETURN(site->server_,
                   http::Server::Start({.listen = options.listen,
                                        .certificate = options.certificate,
                                        .key = options.key,
                                        .threads = kWebThreads,
                                        .answer = std::bind_front(&WebSite::Answer, site.get())}));
  site->url_ = options.site.url;
  if (site->url_.empty()) {
    const char* scheme = options.key.empty() ? "http://" : "https://";
    const std::string address = site->server_->address().Advertised(options.advertise).ToString();
    site->url_ = absl::StrCat(scheme, address, "/");
  }
  return site;
}

absl::Status WebSite::CheckOrigin(const http::Request& request) const {
  // Another site can point a name of its own at this address, but cannot be at the address itself.
  static const RE2 address(R"([0-9]+(\.[0-9]+){3}|\[[0-9a-f:.]+\])");
  const std::string host = HostOf(request.Header("host"));
  if (!host_names_.contains(host) && !RE2::FullMatch(host, address)) {
    return absl::PermissionDeniedError(absl::StrCat("this lab is not known as ", text::Quoted(host),
                                                    "; if it should be, start it with --web-url"));
  }
  if (!request.is_write) return absl::OkStatus();
  const std::string origin = request.Header("origin");
  const std::string from = AuthorityOf(origin);
  if (origin.empty()) {
    // A program sends no Origin. It must not rely on a browser's cookie.
    if (request.Header("cookie").empty() || !request.BearerToken().empty()) return absl::OkStatus();
  } else if (from == AuthorityOf(request.Header("host")) ||
             (!from.empty() && from == public_origin_)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      "a change must come from the lab's own pages, or with a bearer token and no Origin");
}

absl::StatusOr<http::Response> WebSite::Route(const http::Request& request) const {
  const std::string& path = request.path;
  if (path == "/healthz") return http::Response{200, "ok\n"};
  RETURN_IF_ERROR(CheckOrigin(request));
  if (path == prefix_ && !IsPage(path)) return Redirect(prefix_ + "/");
  if (path == "/login") return sign_in_.Login(request);
  if (path == "/logout") return sign_in_.Logout(request);
  const absl::StatusOr<Visitor> visitor = sign_in_.VisitorOf(request);
  if (IsPage(path) && absl::IsUnauthenticated(visitor.status()))
    return SignIn::Form(401, "", TargetOf(request));
  RETURN_IF_ERROR(visitor.status());
  const LabServices& services = visitor->services;
  if (path.starts_with(std::string(kApiPrefix)))
    return CallApi(services, request, visitor->anonymous, stop_.get_token());
  if (path == "/upload") {
    if (visitor->anonymous) return absl::UnauthenticatedError("uploading needs a token");
    const v1::Role role = visitor->caller.role();
    // The controller would refuse too, but only after the body had been read.
    if (role == v1::ROLE_VIEWER || role == v1::ROLE_ANALYZER)
      return absl::PermissionDeniedError("uploading needs an uploader's or an operator's token");
    return Upload(services.controller, request);
  }
  if (path == "/matrix.json" || path == "/matrix.csv" || path == "/matrix.md")
    return MatrixDocument(services, request);
  if (path == "/cell.json") return CellDocument(services, request);
  if (path == "/history.svg") return HistoryGraph(services, request);
  if (path == "/files") return RunFiles(services, request);
  if (path == "/favicon.ico") return AssetResponse("/assets/icon.svg");
  return IsPage(path) ? AppPage(*visitor) : AssetResponse(path);
}

http::Response WebSite::Answer(http::Request request) const {
  // A proxy may or may not take the prefix off.
  if (!prefix_.empty() && request.path.starts_with(prefix_ + "/"))
    request.path.erase(0, prefix_.size());
  absl::StatusOr<http::Response> routed = Route(request);
  http::Response response = routed.ok() ? *std::move(routed) : ErrorResponse(routed.status());
  response.headers.insert({{"Content-Security-Policy", kContentPolicy},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Referrer-Policy", "same-origin"},
                           // Or Back would show a page to whoever comes after signing out.
                           {"Cache-Control", "no-store"}});
  return response;
}

}  // namespace perflab::analyzer
