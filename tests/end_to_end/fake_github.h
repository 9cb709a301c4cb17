// A local server that follows what GitHub documents of its REST API, and also takes webhooks.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/time/time.h"
#include "tests/end_to_end/world.h"

namespace httplib {
class Server;
struct Request;
struct Response;
}  // namespace httplib

namespace perflab::test {

class FakeGitHub {
 public:
  struct State {
    // Each by its URL's path, such as "/repos/o/r/issues/1". Comments are items of their issue.
    std::map<std::string, Json> items;
    std::map<std::string, std::string> moved;
    Json statuses = Json::array();
    Json hooks = Json::array();
    // What broke GitHub's rules.
    std::vector<std::string> offences;
    // Called after each write is carried out, before it is answered.
    std::function<void()> after_write = [] {};
    int writes_to_limit = 0;
    absl::Time limited_until = absl::InfinitePast();
    absl::Time last_write = absl::InfinitePast();
  };

  FakeGitHub();
  ~FakeGitHub();

  const std::string& url() const { return url_; }

  // The [github] table of perflab.toml.
  std::string Table() const;

  // Stores the token, and the webhook's URL as HOOK.
  void GiveSecrets(const World& world) const;

  void With(const std::function<void(State&)>& act);
  State Now();

  // The items directly under this path, in order of number.
  Json List(const std::string& path);

  // Adds one there, and gives it.
  Json Add(const std::string& path, Json item);

 private:
  void Serve(const httplib::Request& request, httplib::Response& response);
  bool Admits(const httplib::Request& request, httplib::Response& response);
  Json Read(const httplib::Request& request, const std::string& path, httplib::Response& response);
  Json Write(const std::string& method, const std::string& path, const Json& body);

  std::recursive_mutex mutex_;
  State state_;
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::jthread thread_;
};

constexpr const char* kIssues = "/repos/o/r/issues";

}  // namespace perflab::test
