#include "tests/end_to_end/fake_github.h"

#include <httplib.h>

#include "absl/strings/match.h"
#include "absl/time/clock.h"

namespace perflab::test {
namespace {

constexpr absl::string_view kApiRoot = "/api/v3";
// Far under GitHub's own, so that tests meet pages.
constexpr size_t kItemsOnPage = 2;
constexpr size_t kMostBodyCharacters = 65'536;

}  // namespace

FakeGitHub::FakeGitHub() : server_(std::make_unique<httplib::Server>()) {
  const auto serve = std::bind_front(&FakeGitHub::Serve, this);
  server_->Get(".*", serve)
      .Post(".*", httplib::Server::Handler(serve))
      .Patch(".*", httplib::Server::Handler(serve));
  url_ = absl::StrCat("http://127.0.0.1:", server_->bind_to_any_port("127.0.0.1"));
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  WaitUntil("it serves", [&] { return server_->is_running(); });
}

FakeGitHub::~FakeGitHub() {
  server_->stop();
  EXPECT_THAT(Now().offences, testing::IsEmpty());
}

std::string FakeGitHub::Table() const {
  return absl::StrCat("[github]\nrepository = 'o/r'\npoll = '1s'\napi = '", url_, kApiRoot, "'\n");
}

void FakeGitHub::GiveSecrets(const World& world) const {
  world.Shell(absl::StrCat("echo the-token | perflab secret set GITHUB --project p --url ", url_,
                           "; echo ", url_, "/hook | perflab secret set HOOK --project p"));
}

void FakeGitHub::With(const std::function<void(State&)>& act) {
  const std::lock_guard lock(mutex_);
  act(state_);
}

FakeGitHub::State FakeGitHub::Now() {
  const std::lock_guard lock(mutex_);
  return state_;
}

Json FakeGitHub::List(const std::string& path) {
  const std::lock_guard lock(mutex_);
  std::map<int, Json> by_number;
  for (const auto& [key, item] : state_.items) {
    if (key.substr(0, key.rfind('/')) == path) by_number[item["number"]] = item;
  }
  Json list = Json::array();
  for (const auto& [number, item] : by_number) list.push_back(item);
  return list;
}

Json FakeGitHub::Add(const std::string& path, Json item) {
  const std::lock_guard lock(mutex_);
  item["number"] = List(path).size() + 1;
  const std::string own = absl::StrCat(path, "/", item["number"].dump());
  item["url"] = absl::StrCat(url_, kApiRoot, own);
  item["html_url"] = url_ + own;
  if (!item.contains("state")) item["state"] = "open";
  return state_.items[own] = item;
}

bool FakeGitHub::Admits(const httplib::Request& request, httplib::Response& response) {
  if (absl::Now() < state_.limited_until) state_.offences.emplace_back("asked before retry-after");
  if (!request.has_header("User-Agent")) state_.offences.emplace_back("no User-Agent");
  if (request.get_header_value("Authorization") != "Bearer the-token") response.status = 404;
  if (request.method == "GET" || response.status == 404) return response.status != 404;
  if (absl::Now() - std::exchange(state_.last_write, absl::Now()) < absl::Seconds(1))
    state_.offences.emplace_back("two writes within a second");
  if (Json::parse(request.body).value("body", "").size() > kMostBodyCharacters) {
    response.status = 422;
  } else if (state_.writes_to_limit > 0) {
    --state_.writes_to_limit;
    state_.limited_until = absl::Now() + absl::Seconds(2);
    response.status = 403;
    response.set_header("retry-after", "2");
  }
  return response.status < 400;
}

Json FakeGitHub::Read(const httplib::Request& request, const std::string& path,
                      httplib::Response& response) {
  if (state_.items.contains(path)) return state_.items[path];
  if (absl::ascii_isdigit(path.back()) || path.ends_with("/permission")) return nullptr;
  const std::string wanted = request.has_param("state") ? request.get_param_value("state") : "all";
  const size_t page = request.has_param("page") ? std::stoul(request.get_param_value("page")) : 1;
  Json items = Json::array();
  size_t seen = 0;
  for (const Json& item : List(path)) {
    if ((wanted == "all" || item["state"] == wanted) && seen++ / kItemsOnPage == page - 1)
      items.push_back(item);
  }
  if (seen > page * kItemsOnPage) {
    response.set_header("link", absl::StrCat("<", url_, request.path, "?state=", wanted,
                                             "&page=", page + 1, R"(>; rel="next")"));
  }
  return items;
}

Json FakeGitHub::Write(const std::string& method, const std::string& path, const Json& body) {
  const std::string parent = path.substr(0, path.rfind('/'));
  const std::string last = path.substr(parent.size() + 1);
  if (method == "PATCH") {
    if (!state_.items.contains(path)) return nullptr;
    state_.items[path].update(body);
    return state_.items[path];
  }
  if (absl::EndsWith(parent, "/statuses")) {
    state_.statuses.push_back(body);
    state_.statuses.back()["sha"] = last;
    return body;
  }
  if (last != "labels" && last != "assignees") return Add(path, body);
  for (const Json& name : body[last]) state_.items[parent][last].push_back(name);
  return state_.items[parent];
}

void FakeGitHub::Serve(const httplib::Request& request, httplib::Response& response) {
  const std::lock_guard lock(mutex_);
  response.status = 200;
  if (request.path == "/hook") return state_.hooks.push_back(Json::parse(request.body));
  if (!Admits(request, response))
    return response.set_content(R"({"message": "No"})", "application/json");
  const std::string path = request.path.substr(kApiRoot.size());
  if (state_.moved.contains(path)) return response.set_redirect(state_.moved[path], 301);
  const bool reads = request.method == "GET";
  const Json answer = reads ? Read(request, path, response)
                            : Write(request.method, path, Json::parse(request.body));
  if (!reads) state_.after_write();
  if (answer.is_null()) response.status = 404;
  const std::string tag =
      absl::StrCat(std::hash<std::string>()(answer.dump() + response.get_header_value("link")));
  response.set_header("etag", tag);
  if (request.get_header_value("If-None-Match") == tag) {
    response.status = 304;
  } else {
    response.set_content(answer.dump(), "application/json");
  }
}

}  // namespace perflab::test
