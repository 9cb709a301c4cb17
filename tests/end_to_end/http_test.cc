#include <httplib.h>
#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

class Http : public testing::Test {
 protected:
  void Up(const std::string& flags = "") {
    log = world.Up("--no-agent " + flags).Log();
    url = Json::parse(Contents(world / "lab/connection.json"))["web"];
    url.pop_back();
    world.Write("../a.csv", "benchmark,value\nwork,100\n");
  }

  httplib::Headers As(const std::string& role) const {
    const std::string token =
        Json::parse(world.Shell("perflab token create --role " + role))["token"];
    return {{"Authorization", "Bearer " + token}};
  }

  httplib::Response Get(const std::string& path, const httplib::Headers& headers = {}) const {
    return httplib::Client(url).Get(path, headers).value();
  }

  httplib::Response Post(const std::string& path, const httplib::Headers& headers,
                         const std::string& body = "{}") const {
    return httplib::Client(url).Post(path, headers, body, "application/json").value();
  }

  World world;
  std::string log;
  std::string url;
};

constexpr const char* kConfigure = "/api/v1/Tracking/Configure";
constexpr const char* kNewProject = R"({"project": "p"})";

TEST_F(Http, NothingButHealthAndTheSignInFormAnswersAStranger) {
  Up();
  EXPECT_EQ(Get("/healthz").status, 200);
  for (const char* path :
       {"/", "/alerts", "/assets/app.js", "/matrix.json", "/history.svg", "/files", "/upload",
        "/cell.json", "/commit", "/api/v1/Controller/GetLab", "/login?code=wrong", "/nowhere"}) {
    const httplib::Response refused = Get(path);
    EXPECT_EQ(refused.status, 401) << path;
    EXPECT_THAT(refused.get_header_value("Content-Security-Policy"),
                HasSubstr("default-src 'none'"));
  }
  EXPECT_EQ(Get("/", {{"Authorization", "Bearer " + std::string(64, '0')}}).status, 401);
}

TEST_F(Http, TheRolesOfTheApiHoldAndOpenReadingChangesNothing) {
  Up("--open-reading");
  EXPECT_EQ(Post(kConfigure, {}, kNewProject).status, 401);
  EXPECT_EQ(Post("/api/v1/Controller/SubmitRun", {}).status, 401);
  EXPECT_EQ(Post("/upload", {}).status, 401);
  EXPECT_EQ(Post(kConfigure, As("viewer"), kNewProject).status, 403);
  EXPECT_EQ(Get("/api/v1/Controller/ListProjects", As("uploader")).status, 403);
  EXPECT_EQ(Get("/api/v1/Tracking/Configure?project=p", As("operator")).status, 400);
  EXPECT_EQ(Post(kConfigure, As("operator"), kNewProject).status, 200);
  EXPECT_EQ(
      Json::parse(Get("/api/v1/Controller/ListProjects?page_size=5").body)["projects"][0]["name"],
      "p");
  for (const char* hidden : {"/api/v1/Tracking/GetOutlets", "/api/v1/Admin/ListTokens"})
    EXPECT_EQ(Post(hidden, As("admin")).status, 404);
  const char* const drain = "/api/v1/Admin/UpdateMachine";
  EXPECT_EQ(Post(drain, {}).status, 401);
  EXPECT_EQ(Post(drain, As("viewer")).status, 403);
  EXPECT_THAT(Post(drain, As("operator"), R"({"name": "m9"})").body, HasSubstr("m9"));
  EXPECT_THAT(Get("/api/v1/Controller/ListProjects?size=5").body, HasSubstr("has no field"));
  EXPECT_EQ(Post(kConfigure, As("operator"), "{").status, 400);
}

TEST_F(Http, TheOwnersLinkSignsInButOtherSitesAndHostsAreRefused) {
  Up();
  const size_t start = log.find("/login?code=");
  const std::string link = log.substr(start, log.find('\n', start) - start);
  const httplib::Response login = Get(link + "&next=//example.com/");
  EXPECT_EQ(login.get_header_value("Location"), "/");
  const std::string set = login.get_header_value("Set-Cookie");
  EXPECT_THAT(set, HasSubstr("HttpOnly; SameSite=Lax"));
  const std::string token = Json::parse(Contents(world / "lab/connection.json"))["token"];
  EXPECT_THAT(log + set, testing::Not(HasSubstr(token)));
  const std::pair<std::string, std::string> cookie = {"Cookie", set.substr(0, set.find(';'))};

  EXPECT_EQ(Get("/", {cookie}).status, 200);
  const std::pair<std::string, std::string> for_proxy = {"Authorization", "Basic YTpi"};
  EXPECT_EQ(Get("/", {cookie, for_proxy}).status, 200);
  EXPECT_EQ(Get("/", {for_proxy}).status, 401);
  EXPECT_EQ(Post(kConfigure, {cookie, {"Origin", url}}, kNewProject).status, 200);
  for (const char* origin : {"http://example.com", "http://127.0.0.1:1", "null"})
    EXPECT_EQ(Post(kConfigure, {cookie, {"Origin", origin}}, kNewProject).status, 403) << origin;
  EXPECT_EQ(Post(kConfigure, {cookie}, kNewProject).status, 403);
  httplib::Headers foreign = As("admin");
  foreign.emplace("Host", "example.com");
  EXPECT_EQ(Get("/", foreign).status, 403);
}

TEST_F(Http, APathPrefixMustBePlainAndNotOneOfTheLabsOwn) {
  for (const char* path : {"a;b", "a?b", "a//b", "api", "assets/"}) {
    const Outcome refused =
        world.Perflab(absl::StrCat("up --web-url 'https://a.example/", path, "'"));
    EXPECT_EQ(refused.status, 2) << path;
    EXPECT_THAT(refused.err, HasSubstr("--web-url: "));
  }
}

TEST_F(Http, ALoginInTheOriginsUrlReachesNoViewer) {
  CommitScriptedSlowdown(world);
  world.Shell("git remote add origin https://ci:open-sesame@git.example/p.git");
  world.Up();
  url = Json::parse(Contents(world / "lab/connection.json"))["web"];
  url.pop_back();
  world.Shell("perflab run --revision HEAD --rounds 1");
  for (const char* method : {"Controller/GetRun?id=1", "Tracking/GetTracked?project=p"}) {
    EXPECT_THAT(Get(absl::StrCat("/api/v1/", method), As("viewer")).body,
                testing::AllOf(HasSubstr("\"https://git.example/p.git\""),
                               testing::Not(HasSubstr("sesame"))));
  }
}

TEST_F(Http, CurlUploadsFilesAndReadsTheirMatrix) {
  Up();
  const auto curl = [&](const std::string& role, const std::string& rest) {
    return world.Shell(
        absl::StrCat("cd; curl -s -H 'Authorization: ", As(role).begin()->second, "' ", url, rest));
  };
  const std::string upload =
      "'/upload?project=p&machine=m&os=Ubuntu+22.04&date=2024-03-31&revision=";
  world.Write("../b.csv", "benchmark,value\nwork,200\n");
  world.Write("../bad.csv", "benchmark,value\nwork,fast\n");
  EXPECT_EQ(
      Json::parse(curl("uploader", upload + "v1' --data-binary @a.csv"))["files"][0]["stored"],
      true);
  EXPECT_EQ(Json::parse(curl("uploader", upload + "v1' -T a.csv"))["files"][0]["stored"], false);
  EXPECT_THAT(curl("uploader", upload + "v2' -F f=@b.csv -F f=@bad.csv"), HasSubstr("bad.csv:2"));
  EXPECT_EQ(Json::parse(curl("uploader", upload + "v2' -F f=@b.csv"))["files"][0]["path"], "b.csv");
  EXPECT_THAT(curl("viewer", upload + "v3' -T a.csv"), HasSubstr("PERMISSION_DENIED"));
  EXPECT_THAT(curl("uploader", upload + "v3' -d x -H 'Content-Length: 999999999999'"),
              HasSubstr("at most"));

  const std::string lines =
      curl("viewer",
           "'/api/v1/Analyzer/GetMatrix?stored.project=p&stored.base.revision.name=v1"
           "&stored.diff.revision.name=v2&options.distributions=true'");
  EXPECT_EQ(Json::parse(lines.substr(0, lines.find('\n')))["platforms"][0]["facts"]["os"], "linux");
  EXPECT_NEAR(Json::parse(lines.substr(lines.find('\n')))["rows"][0]["cells"][0]["ratio"], 0.5,
              1e-9);
}

TEST_F(Http, ASeparateAnalyzerServesPagesAndItsReportsLinkToThem) {
  world.StartController();
  const std::string said = world.StartAnalyzer().Log();
  const size_t start = said.find("http://");
  url = said.substr(start, said.find("/\n", start) - start);
  std::string history = "benchmark,revision,value\n";
  for (int at = 0; at < 40; ++at)
    absl::StrAppend(&history, "f(a b),", at, at < 20 ? ",100\n" : ",200\n");
  world.Write("../history.csv", history);
  world.Shell("perflab import --project p --history ~/history.csv; perflab alerts --project p");
  const std::string graph = "/history.svg?project=p&branch=&benchmark=f%28a%20b%29&metric=time";
  EXPECT_THAT(Get(graph, As("viewer")).body, testing::StartsWith("<svg"));

  Background& linking = world.Start(
      "perflab analyzer --connection ~/lab/analyzer.json --listen 127.0.0.1:0 "
      "--web-url https://perf.example.com --open-reading");
  WaitUntil("it answers with links", [&] {
    return linking.HasEnded() ||
           absl::StrContains(world.Perflab("alert show 1 --format markdown").out,
                             "](https://perf.example.com" + graph + ")");
  });
  EXPECT_FALSE(linking.HasEnded());
}

}  // namespace

}  // namespace perflab::test
