#include "analyzer/web/sign_in.h"

#include <nlohmann/json.hpp>
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "analyzer/controller_client/controller_client.h"
#include "analyzer/html/standalone_page.h"
#include "analyzer/web/responses.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "web/assets.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kLargestLogin = size_t{64} << 10U;
constexpr int kCookieSeconds = 30 * 24 * 3600;

// Browsers send a host's cookies to all its ports, and two labs may share a host.
std::string CookieName(const http::Request& request, const std::string& prefix) {
  constexpr size_t kDigits = 8;
  return "perflab_" + rpc::Digest(request.Header("host") + prefix).substr(0, kDigits);
}

// A path of this site, since anybody can write a link.
std::string SafeRedirectPath(const std::string& next) {
  const bool own = next.starts_with('/') && !next.starts_with("//") &&
                   !absl::StrContains(next, '\\') && std::ranges::all_of(next, absl::ascii_isgraph);
  return own ? next : "/";
}

// People paste the token, or the whole connection file that holds it.
std::string TokenIn(absl::string_view pasted) {
  const auto file = nlohmann::json::parse(pasted, nullptr, false);
  if (file.is_object() && file.contains("token") && file["token"].is_string()) return file["token"];
  return std::string(absl::StripAsciiWhitespace(pasted));
}

}  // namespace

absl::StatusOr<Visitor> SignIn::VisitorWith(const std::string& credential) const {
  if (credential.empty() || !std::ranges::all_of(credential, absl::ascii_isalnum))
    return absl::UnauthenticatedError(
        "this needs a token; sign in, or send Authorization: Bearer TOKEN");
  // By digest, so that the time that this takes says nothing of the code.
  const bool is_owner = rpc::Digest(credential) == rpc::Digest(options_.owner_code);
  Visitor visitor{own_.WithToken(is_owner ? options_.owner_token : credential)};
  ASSIGN_OR_RETURN(const v1::Lab lab,
                   visitor.services.controller.Call(&ControllerStub::GetLab, v1::GetLabRequest()));
  visitor.caller = lab.caller();
  return visitor;
}

absl::StatusOr<Visitor> SignIn::VisitorOf(const http::Request& request) const {
  // Any other Authorization is for a proxy before the lab.
  if (!request.BearerToken().empty()) return VisitorWith(request.BearerToken());
  absl::StatusOr<Visitor> visitor =
      VisitorWith(request.Cookie(CookieName(request, options_.prefix)));
  if (!options_.open_reading || !absl::IsUnauthenticated(visitor.status())) return visitor;
  Visitor anybody{.services = own_, .anonymous = true};
  anybody.caller.set_role(v1::ROLE_VIEWER);
  return anybody;
}

http::Response SignIn::WithCookie(const http::Request& request, const std::string& value,
                                  const std::string& next) const {
  http::Response response = Redirect(options_.prefix + SafeRedirectPath(next));
  response.headers["Set-Cookie"] =
      absl::StrCat(CookieName(request, options_.prefix), "=", value, "; Path=", options_.prefix,
                   "/; HttpOnly; SameSite=Lax; Max-Age=", value.empty() ? 0 : kCookieSeconds,
                   options_.secure ? "; Secure" : "");
  return response;
}

http::Response SignIn::Login(const http::Request& request) const {
  const std::string next = request.Parameter("next");
  std::string credential = request.Parameter("code");
  if (request.is_write) {
    const auto parts = request.read_body(kLargestLogin);
    if (!parts.ok()) return ErrorResponse(parts.status());
    credential = parts->empty() ? "" : TokenIn(parts->front().bytes);
  } else if (credential.empty()) {
    return Form(200, "", next);
  } else if (rpc::Digest(credential) != rpc::Digest(options_.owner_code)) {
    return Form(401, "This link is from an earlier start of the lab.", next);
  }
  const absl::StatusOr<Visitor> visitor = VisitorWith(credential);
  if (!visitor.ok()) return Form(401, std::string(visitor.status().message()), next);
  if (visitor->caller.role() == v1::ROLE_UPLOADER)
    return Form(403, "An uploader's token cannot read.", next);
  return WithCookie(request, credential, next);
}

http::Response SignIn::Logout(const http::Request& request) const {
  return request.is_write ? WithCookie(request, "", "/login")
                          : ErrorResponse(BadInput("signing out needs POST"));
}

http::Response SignIn::Form(int status, const std::string& problem, const std::string& next) {
  // No other route is open, so its style comes with it.
  http::Response response = PageResponse(
      status,
      absl::StrCat(R"(<link rel="icon" href="data:,"><style>)", web::Asset("style.css"),
                   "</style>"),
      absl::StrCat(
          R"(<main class="sign-in"><form class="card" method="post" enctype="multipart/form-data" action="login?next=)",
          text::EscapeUrl(SafeRedirectPath(next)), R"("><h1>Sign in to perflab</h1>)",
          problem.empty() ? ""
                          : absl::StrCat(R"(<p class="problem" role="alert">)",
                                         text::EscapeHtml(problem), "</p>"),
          R"(<label>Token, or the text of a connection file<input name="token" type="password" required autofocus></label>)",
          R"(<button class="primary">Sign in</button><p>Open the link that <code>perflab up</code> printed, )",
          "or ask an admin to run <code>perflab token create --role "
          "viewer</code>.</p></form></main>"));
  response.headers["Content-Security-Policy"] =
      absl::StrCat("default-src 'none'; img-src data:; form-action 'self'; base-uri 'none'; ",
                   "frame-ancestors 'none'; style-src ", PolicyHash(web::Asset("style.css")));
  return response;
}

}  // namespace perflab::analyzer
