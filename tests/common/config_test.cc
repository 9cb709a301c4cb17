#include "config/code_host.h"
#include "config/machine_selector.h"
#include "config/parse.h"
#include "config/settings.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::config {
namespace {

using testing::HasSubstr;

absl::StatusOr<v1::ProjectConfig> WithSuite(const std::string& lines) {
  return ParseConfig("project = 'p'\nrepository = '..'\n[suites.micro]\n" + lines,
                     "/a/b/perflab.toml");
}

TEST(Config, ReadsCommandsInEveryForm) {
  const v1::ProjectConfig config = test::Must(WithSuite(R"(
      build = "make"
      run = { default = ["./bench", 3], windows = "bench.exe" }
      timeout = "1m30s"
      env = { JOBS = 4 })"));
  EXPECT_EQ(config.repository().location(), "/a/");
  const v1::Suite& suite = config.suites(0);
  EXPECT_EQ(suite.build().by_os().at("default").shell(), "make");
  EXPECT_THAT(suite.run().by_os().at("default").arguments(), testing::ElementsAre("./bench", "3"));
  EXPECT_EQ(suite.run().by_os().at("windows").shell(), "bench.exe");
  EXPECT_EQ(suite.timeout().seconds(), 90);
  EXPECT_EQ(suite.env().at("JOBS"), "4");
}

TEST(Config, AnErrorNamesTheLineTheCauseAndTheRemedy) {
  EXPECT_EQ(test::ErrorOf(WithSuite("run = 'x'\nbiuld = 'make'")),
            R"(/a/b/perflab.toml:5: unknown key "biuld" in [suites.micro]; did you mean "build"?)");
  for (const auto& [lines, error] : std::vector<std::pair<std::string, std::string>>{
           {"run = 'x", ":4: not valid TOML"},
           {"build = 'make'", "\"run\" is missing"},
           {"run = 'x'\n[alerts]\nthreshold = 5", ":6: expected a size in quotes"},
           {"run = 'x'\n[alerts]\nwebhook = 'https://a/b'", ":5: \"webhook\" names a secret"},
           {"run = 'x'\n[github]\nrepository = 'https://a/b'", "not a GitHub repository"},
           {"run = 'x'\n[github]\nrepository = 'a/b/c'", "not a GitHub repository"},
           {"run = 'x'\n[gitlab]\nrepository = 'a/b'\nissues = 'a'", "not a GitLab project"},
           {"run = 'x'\n[gitlab]\nrepository = 'a/b'\napi = 'https://a'", "example.com/api/v4"},
           {"run = 'x'\n[github]\nrepository = 'a/b'\n[gitlab]\nrepository = 'a/b'",
            "one code host"},
           {"run = 'x'\n[renames]\nA.B = 'C'", "both in quotes"},
           {"run = 5", ":4: expected a command"},
           {"run = 'x'\ntimeout = 'soon'", ":5: expected a time"},
           {"run = 'x'\nformat = 'gogle-benchmark'", "did you mean \"google-benchmark\""},
           {"run = { linus = 'x' }", "did you mean \"linux\""},
           {"run = 'x {benchmark}'", "needs a \"list\""},
           {"run = 'x'\n[configurations.c]\nvars = { output = 'y' }", "{output} is built in"}}) {
    EXPECT_THAT(test::ErrorOf(WithSuite(lines)), HasSubstr(error));
  }
}

TEST(Config, AServerSizesAndABuildTimeAreCheckedBeforeAnythingRuns) {
  const std::string served = "server = 'x'\nrun = 'y'\nready = 'http://localhost:{port}'\n";
  for (const auto& [lines, error] : std::vector<std::pair<std::string, std::string>>{
           {"server = 'x'\nrun = 'y'", "\"ready\" is missing"},
           {"server = 'x'\nready = 'http://localhost'", "needs its load as \"run\""},
           {"run = 'y'\nready = 'http://localhost'", "is for a suite that has a \"server\""},
           {"server = 'x'\nrun = 'y'\nready = '/health'", "it takes a URL such as"},
           {"server = 'x'\nrun = 'y'\nready = 'tcp://localhost'", "it takes a URL such as"},
           {"server = 'x'\nrun = 'y'\nready = 'http://shop.invalid/'", "the server's own machine"},
           {served + "load_on = 'name=b'", "must name the server as {host}"},
           {served + "max_errors = 0.5", ":7: expected a share"},
           {served + "max_errors = '100%'", "under 100%"},
           {served + "warm_up = true", ":7: expected a time"},
           {served + "measure = 'instructions'", "cannot be counted"},
           {served + "[configurations.a]\nvars = { port = 80 }", "{port} are built in"},
           {"sizes = ['../x']", "paths within the checkout"},
           {"sizes = ['/bin/sh']", "paths within the checkout"},
           {"sizes = ['']", "paths within the checkout"},
           {"sizes = ['a', 'a']", "twice"},
           {"sizes = ['a']\nformat = 'command'", "is for a suite that has a \"run\""},
           {"build_time = true", "needs a \"build\""}}) {
    EXPECT_THAT(test::ErrorOf(WithSuite(lines)), HasSubstr(error)) << lines;
  }
  EXPECT_TRUE(test::Must(WithSuite(served + "warm_up = false")).suites(0).has_warm_up());
  EXPECT_EQ(test::Must(WithSuite(served + "warm_up = 1")).suites(0).warm_up().seconds(), 1);
  test::Must(WithSuite("run = 'x {port}'\n[configurations.a]\nvars = { port = 80 }"));
}

TEST(Config, AKeyOfEndlessDotsIsRefusedWhereverItStands) {
  for (const std::string part : {"a.", "\"a\" . ", "'[a,'."}) {
    std::string key;
    for (int at = 0; at < 200'000; ++at) key += part;
    for (const std::string& line :
         {key + "a = 1", "[" + key + "a]", "[[" + key + "a]]", "x = { y = 1, " + key + "a = 1 }"}) {
      EXPECT_THAT(test::ErrorOf(WithSuite(line)),
                  testing::EndsWith(":4: a key has more than the limit of 32 dotted parts"));
    }
  }
  std::string command;
  for (int at = 0; at < 500; ++at) command += " ../a.b.c";
  test::Must(WithSuite("run = 'x" + command + "'"));
}

TEST(Config, GitHubIsPolledOnceAMinuteUnlessItsTableSaysOtherwise) {
  const auto poll = [](const std::string& line) {
    const auto config = test::Must(WithSuite("run = 'x'\n[github]\nrepository = 'o/r'\n" + line));
    return CodeHostOf(config.settings())->poll;
  };
  EXPECT_EQ(poll(""), absl::Minutes(1));
  EXPECT_EQ(poll("poll = '5s'"), absl::Seconds(5));
}

TEST(Config, GitLabTakesNestedGroupsAndAServerOfOnesOwn) {
  const auto host = [](const std::string& lines) {
    return *CodeHostOf(test::Must(WithSuite("run = 'x'\n[gitlab]\n" + lines)).settings());
  };
  EXPECT_EQ(host("repository = 'a/b'").api, "https://gitlab.com/api/v4");
  const CodeHost own = host("repository = 'a.b/c/d'\napi = 'https://example.com/git/api/v4/'");
  EXPECT_EQ(WebUrlOf(own), "https://example.com/git/a.b/c/d/-");
  EXPECT_EQ(own.issues, "a.b/c/d");
}

TEST(MachineSelector, NeedsEveryTermToHold) {
  const auto machine =
      test::Proto<v1::Machine>(R"(name: "ampere-1" facts { os: "linux" arch: "arm64" }
      labels { key: "quiet" } labels { key: "rack" value: "4" })");
  for (const char* text : {"", "arch=arm64,os=linux", "arch=aarch64", "OS=Linux", "os=macos|linux",
                           "quiet", "rack=4", "ampere-1", "name=amp*", "!laptop", "arch!=x64"}) {
    EXPECT_TRUE(test::Must(MachineSelector::Parse(text)).Matches(machine)) << text;
  }
  for (const char* text : {"arch=arm64,os=windows", "arch=arm", "!quiet", "rack=5", "shelf=4"}) {
    EXPECT_FALSE(test::Must(MachineSelector::Parse(text)).Matches(machine)) << text;
  }
  EXPECT_FALSE(MachineSelector::Parse("=x64").ok());
}

}  // namespace
}  // namespace perflab::config
