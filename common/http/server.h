// A small HTTP server.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "common/rpc/address.h"

namespace httplib {
class Server;
}

namespace perflab::http {

// One file of a form, or a whole body, which has no name.
struct BodyPart {
  std::string name;
  std::string bytes;
};

struct Request {
  // Each is empty if it was not sent. A header's name is in lower case.
  std::string Header(const std::string& name) const;
  std::string Parameter(const std::string& name) const;
  std::vector<std::string> Parameters(const std::string& name) const;
  std::string BearerToken() const;
  std::string Cookie(const std::string& name) const;

  bool is_write = false;  // POST or PUT, as opposed to GET or HEAD.
  std::string path;
  std::multimap<std::string, std::string> query;
  std::map<std::string, std::string> headers;
  // Nothing is read until this is called, so that a stranger cannot make the server hold a body.
  std::function<absl::StatusOr<std::vector<BodyPart>>(size_t limit)> read_body;
  // True once the client has hung up. It may be kept, for a response that is sent in pieces.
  std::function<bool()> is_abandoned;
};

struct Response {
  int status = 0;
  std::string text;
  std::string type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
  // If set, gives what follows `text`, until that is empty.
  std::function<std::string()> more;
};

struct ServerOptions {
  rpc::Address listen;
  // PEM files. Without them the server speaks plain HTTP.
  std::filesystem::path certificate;
  std::filesystem::path key;
  size_t threads = 8;
  // For every path but /healthz. Called from many threads.
  std::function<Response(const Request&)> answer;
};

// Serves until destroyed.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  ~Server();

  // With the port that was chosen, if 0 was asked for.
  const rpc::Address& address() const { return address_; }

 private:
  explicit Server(std::unique_ptr<httplib::Server> server);

  std::unique_ptr<httplib::Server> server_;
  rpc::Address address_;
  std::jthread thread_;
};

}  // namespace perflab::http
