#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include "analyzer/report/public_site.h"
#include "analyzer/web/sign_in.h"

namespace perflab::analyzer {

struct WebOptions {
  rpc::Address listen;
  std::string advertise;  // As for gRPC.
  PublicSite site;
  std::filesystem::path certificate;  // With `key`, for HTTPS.
  std::filesystem::path key;
  std::string owner_token;  // Whom owner_link() signs in, if anybody.
};

// The pages and the HTTP API. It decides nothing about roles: each request is carried out through
// gRPC with its sender's own token. Serves until destroyed.
class WebSite {
 public:
  // `own` has the analyzer's token.
  static absl::StatusOr<std::unique_ptr<WebSite>> Start(const WebOptions& options, LabServices own);
  ~WebSite() { stop_.request_stop(); }

  const std::string& url() const { return url_; }
  std::string owner_link() const { return url_ + "login?code=" + owner_code_; }

 private:
  WebSite(const WebOptions& options, LabServices own, const std::string& owner_code);

  http::Response Answer(http::Request request) const;
  absl::Status CheckOrigin(const http::Request& request) const;
  absl::StatusOr<http::Response> Route(const http::Request& request) const;

  std::string url_;
  std::string owner_code_;
  std::string public_origin_;
  std::string prefix_;  // The path of the public URL, without its last slash.
  std::set<std::string> host_names_;
  SignIn sign_in_;
  std::stop_source stop_;
  std::unique_ptr<http::Server> server_;
};

}  // namespace perflab::analyzer
