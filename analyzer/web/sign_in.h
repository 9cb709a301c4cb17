// Who a request comes from. A browser keeps its token in a cookie, and a program sends it as a
// header.

#pragma once

#include <string>
#include "analyzer/web/api_gateway.h"
#include "perflab/v1/access.pb.h"

namespace perflab::analyzer {

struct Visitor {
  LabServices services;  // With the token that stands for them.
  v1::Caller caller;
  bool anonymous = false;  // Then the token is the analyzer's own, and only for reading.
};

struct SignInOptions {
  bool open_reading = false;
  bool secure = false;  // Browsers come by HTTPS.
  std::string prefix;   // As in WebSite.
  // Stands for `owner_token` until this process ends, so that a link need not hold that token.
  std::string owner_code;
  std::string owner_token;
};

class SignIn {
 public:
  SignIn(LabServices own, SignInOptions options)
      : own_(std::move(own)), options_(std::move(options)) {}

  absl::StatusOr<Visitor> VisitorOf(const http::Request& request) const;

  // /login and /logout.
  http::Response Login(const http::Request& request) const;
  http::Response Logout(const http::Request& request) const;

  // Asks for a token, and then leads on to `next`, a path without the prefix.
  static http::Response Form(int status, const std::string& problem, const std::string& next);

 private:
  absl::StatusOr<Visitor> VisitorWith(const std::string& credential) const;
  http::Response WithCookie(const http::Request& request, const std::string& value,
                            const std::string& next) const;

  LabServices own_;
  SignInOptions options_;
};

}  // namespace perflab::analyzer
