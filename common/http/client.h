// One request over HTTP or HTTPS. Certificates are checked against the system's authorities.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace perflab::http {

struct ClientRequest {
  std::string method = "GET";
  std::string url;
  std::map<std::string, std::string> headers;
  std::string json;
};

struct ClientResponse {
  bool ok() const { return status / 100 == 2; }
  bool IsRedirect() const { return status / 100 == 3 && headers.contains("location"); }
  std::string Header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }

  int status = 0;
  std::map<std::string, std::string> headers;  // By name in lower case.
  std::string body;
};

// Gives up after a minute, after 15 s of silence, or once the process is asked to stop.
// Follows no redirect. Unavailable means that the request was not sent; after any other error it
// may have been carried out. Errors name only the host, since the rest of a URL can be a secret.
absl::StatusOr<ClientResponse> Send(const ClientRequest& request);

// "https://host:port".
std::string OriginOf(const std::string& url);

}  // namespace perflab::http
