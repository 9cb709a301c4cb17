#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <thread>
#include "common/rpc/address.h"

namespace httplib {
class Server;
}

namespace perflab::http {

struct Request {
  std::string path;
  std::string bearer_token;
};

struct Response {
  int status = 0;
  std::string text;
};

struct ServerOptions {
  rpc::Address listen;
  // PEM files. Without them the server speaks plain HTTP.
  std::filesystem::path certificate;
  std::filesystem::path key;
  // For every path but /healthz. Called from many threads. Without it they are not found.
  std::function<Response(const Request&)> answer;
};

// Serves until destroyed. It never reads a request's body.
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
