#include <atomic>
#include <csignal>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "tests/end_to_end/fake_github.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

class Filing : public testing::Test {
 protected:
  void Configure(const std::string& alerts = "") {
    world.Write("perflab.toml", "project = 'p'\n" + github.Table() + "[alerts]\n" + alerts);
    world.Shell("perflab project configure");
    github.GiveSecrets(world);
  }

  // A benchmark that doubles at revision 15, in results that are this many days old.
  void Import(const std::string& benchmark, int days = 0) {
    std::string csv = "benchmark,revision,value,date\n";
    for (int revision = 0; revision < 20; ++revision) {
      absl::StrAppend(
          &csv, benchmark, ",", revision, revision < 15 ? ",100," : ",200,",
          absl::FormatTime(absl::Now() - absl::Hours(24 * days) + absl::Seconds(revision)), "\n");
    }
    world.Write("h.csv", csv);
    world.Shell("perflab import --project p --history h.csv");
  }

  Json Alert() { return world.Data("alerts --project p --all").Row({{"id", 1}}); }
  void WaitFor(const std::string& field, const std::string& part) {
    WaitUntil(field + " has " + part,
              [&] { return absl::StrContains(Alert()[field].dump(), part); });
  }

  FakeGitHub github;
  World world;
};

TEST_F(Filing, ACrashBetweenTheRequestAndItsReplyFilesOnce) {
  world.StartController();
  Background& analyzer = world.StartAnalyzer();
  for (int other = 0; other < 5; ++other) github.Add(kIssues, {{"body", nullptr}});
  std::atomic<bool> killed = false;
  github.With([&](FakeGitHub::State& state) {
    state.writes_to_limit = 1;
    state.after_write = [&] { killed = analyzer.Stop(SIGKILL) == 128 + SIGKILL; };
  });
  Configure();
  Import("b");
  WaitUntil("the analyzer is killed", [&] { return killed.load(); });
  github.With([](FakeGitHub::State& state) { state.after_write = [] {}; });
  world.StartAnalyzer();
  world.StartAnalyzer();
  WaitFor("issue", "/issues/6");
  EXPECT_EQ(github.List(kIssues).size(), 6);
}

TEST_F(Filing, TheAlertFollowsItsIssueAndSparesWhatPeopleWrote) {
  world.Up("--no-agent");
  Configure();
  Import("b");
  WaitFor("issue", "/issues/1");
  const std::string first = "/repos/o/r/issues/1";
  Import("c");
  WaitUntil("it is updated", [&] {
    return absl::StrContains(github.List(kIssues)[0]["title"].dump(), "2 Regressions");
  });
  github.With([&](FakeGitHub::State& state) { state.items[first]["state"] = "closed"; });
  WaitFor("state", "closed");

  Json moved = github.List(kIssues)[0];
  moved.update({{"state", "open"}, {"body", moved["body"].get<std::string>() + "\r\nI am on it."}});
  moved = github.Add("/repos/o/jit/issues", moved);
  github.With([&](FakeGitHub::State& state) { state.moved[first] = moved["url"]; });
  WaitFor("state", "open");
  WaitFor("issue", "/o/jit/");
  world.Shell("perflab alert noise 1");
  WaitUntil("it is closed",
            [&] { return github.List("/repos/o/jit/issues")[0]["state"] == "closed"; });
  EXPECT_EQ(github.List("/repos/o/jit/issues")[0]["body"], moved["body"]);
  EXPECT_THAT(github.List("/repos/o/jit/issues/1/comments").at(0)["body"], HasSubstr("is noise"));
}

TEST_F(Filing, OldHistoryAndADryRunOpenNoIssue) {
  world.Up("--no-agent");
  Configure("dry_run = true");
  Import("<!channel> @all", 30);
  EXPECT_EQ(Alert()["state"], "open");
  world.Shell("perflab alert file 1");
  WaitUntil("it rehearses",
            [&] { return absl::StrContains(world.Perflab("alert log 1").out, "would file"); });
  EXPECT_TRUE(github.List(kIssues).empty());
  // The rehearsal came only once it was asked for.
  EXPECT_EQ(world.Data("alert log 1").Rows()[2]["text"], "asked for an issue");
  Configure("webhook = 'HOOK'");
  WaitUntil("it is told", [&] { return !github.Now().hooks.empty(); });
  EXPECT_THAT(github.Now().hooks[0]["text"], HasSubstr("/issues/1"));
}

TEST_F(Filing, TheTokenGoesOnlyWhereItsSecretSays) {
  world.Up("--no-agent");
  world.Write("perflab.toml", "project = 'p'\n" + github.Table());
  world.Shell(
      "perflab project configure; echo the-token | perflab secret set GITHUB --project p --url " +
      github.url() + "/api/v");
  Import("b");
  WaitUntil("it says so", [&] {
    return absl::StrContains(world.Data("alerts --project p").err, "no token for GitHub");
  });
  github.GiveSecrets(world);
  WaitFor("issue", "/issues/1");
}

}  // namespace

}  // namespace perflab::test
