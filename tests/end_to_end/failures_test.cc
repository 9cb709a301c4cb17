#include <csignal>
#include "absl/strings/match.h"
#include "common/system/file_lock.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kBothCommits = " --base HEAD~1 --diff HEAD --rounds 6 --format json";

TEST(BadRequest, IsRefusedWithItsCauseAndStatusTwo) {
  World world;
  CommitScriptedSlowdown(world);
  world.Write("typo.toml", ProjectWith("run = 'x'\nbiuld = 'make'"));
  world.Up();
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"run -b HEAD -d HEAD --config typo.toml", "typo.toml:5: unknown key \"biuld\""},
           {"run -b HEAD -d HEAD --config none.toml", "none.toml"},
           {"run -b HEAD -d nowhere", "unknown revision \"nowhere\""},
           {"run -b HEAD -d HEAD --on arch=vax", "no machine matches"},
           {"run -b HEAD -d HEAD --suite mikro", "did you mean \"micro\""},
           {"run -b HEAD -d HEAD --rounds 0", "from 1 up"},
           {"run -b HEAD -d HEAD --rounds 1 --filter nothing", "no result matches"},
           {"run -b HEAD -d HEAD --treshold 5%", "did you mean \"--threshold\""},
           {"run -b HEAD", "--diff"},
           {"matrix --project p -b HEAD -d nowhere", "unknown revision"},
           {"matrix --project q -b a -d b", "unknown project"},
           {"logs 99", "99"},
           {"machnes", "did you mean \"machines\""}}) {
    const Outcome outcome = world.Perflab(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "") << line;
  }
}

TEST(UnmatchedFilter, FailsARunOnlyIfNoJobFindsABenchmark) {
  World world;
  world.Commit({{"perflab.toml", ProjectWith(R"(run = "printf 'benchmark,value\n%s,1\n' $NAME"
[configurations.a]
env = { NAME = "first" }
[configurations.b]
env = { NAME = "second" })")}});
  world.Up();
  EXPECT_EQ(world.Perflab("run --revision HEAD --rounds 1 --filter first").status, 0);
  EXPECT_EQ(world.Perflab("run --revision HEAD --rounds 1 --filter third").status, 2);
  const Outcome runs = world.Data("runs");
  EXPECT_EQ(runs.Rows()[1]["state"], "succeeded");
  EXPECT_EQ(runs.Rows()[0]["state"], "failed");
  EXPECT_THAT(world.Shell("perflab runs 2"), HasSubstr("no benchmark matches \"third\""));
}

TEST(FailedJob, ShowsItsCauseItsLogAndAFailedRow) {
  struct Case {
    std::string suite;
    std::string before;
    std::string cause;
  };
  for (const Case& one : std::vector<Case>{
           {"build = 'echo last words; exit 7'", "", "build exited with status 7"},
           {"", "echo last words; kill -SEGV $$", "Segmentation fault"},
           {"timeout = '300ms'", "echo last words; sleep 600", "timed out"},
           {"", "echo last words; exit 0", "wrote no result"},
           {"", "echo last words; echo '{\"benchmarks\": [' >$1; exit 0", "cannot be read"}}) {
    const World world;
    CommitScriptedSlowdown(world, one.suite, one.before);
    const Outcome run =
        world.Perflab(absl::StrCat("run --local --fail-on-regression", kBothCommits));
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr(one.cause));
    EXPECT_THAT(run.err, HasSubstr("| last words"));
    EXPECT_THAT(run.Row({{"status", "failed"}})["message"].get<std::string>(),
                HasSubstr(one.cause));
  }
}

TEST(FailedJob, AnErrorExitAfterGoodResultsKeepsThemButFailsEveryGate) {
  World world;
  CommitScriptedSlowdown(world, "", "trap 'seq 100; echo last words; exit 5' EXIT");
  world.Up();
  const Outcome run = world.Perflab(absl::StrCat("run", kBothCommits));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("run exited with status 5\n  | 82\n"));
  EXPECT_THAT(run.err, HasSubstr("| last words"));
  EXPECT_EQ(run.Row({{"benchmark", "work"}, {"verdict", "Slower"}})["diff_count"], 6);
  EXPECT_EQ(run.Row({{"status", "failed"}})["benchmark"], "micro");
  EXPECT_EQ(world.Perflab("matrix --run 1 --fail-on-regression").status, 3);
}

TEST(FailedJob, ABenchmarkThatHangsInABatchCostsOnlyItself) {
  World world;
  world.Commit(
      {{"perflab.toml", ProjectWith("list = 'echo a; echo hangs; echo z'\nbatch = 3\n"
                                    "run = 'sh bench.sh {benchmark}'\ntimeout = '2s'")},
       {"bench.sh",
        "echo benchmark,value; for name; do [ $name != hangs ] || sleep 600; echo $name,1; done"}});
  world.Commit({});
  world.Up();
  const Outcome run = world.Perflab(absl::StrCat("run", kBothCommits));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.Row({{"benchmark", "hangs"}})["message"].get<std::string>(),
              HasSubstr("timed out"));
  for (const char* name : {"a", "z"}) EXPECT_EQ(run.Row({{"benchmark", name}})["diff_count"], 6);
  EXPECT_EQ(world.Perflab("check").status, 0);
}

TEST(FailedJob, LeavesTheOtherMachinesResults) {
  World world;
  CommitScriptedSlowdown(world, "build = 'case $PWD in */broken/*) exit 1; esac'");
  world.Up("--no-agent");
  world.StartAgent("broken");
  world.StartAgent("sound");
  const Outcome run = world.Perflab(absl::StrCat("run --fail-on-regression", kBothCommits));
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.Row({{"benchmark", "work"}, {"machine", "broken"}})["status"], "failed");
  EXPECT_EQ(run.Row({{"benchmark", "work"}, {"machine", "sound"}})["verdict"], "Slower");
  EXPECT_EQ(world.Perflab("matrix --run 1 --fail-on-regression -f rest").status, 3);
  EXPECT_EQ(world.Perflab("run --attach 1 --allow-missing 1").status, 0);
  EXPECT_EQ(world.Perflab("run --attach 1 --allow-missing 1 --fail-on-regression").status, 1);
}

TEST(FailedJob, ATimeoutKillsEvenProcessesThatDetachedThemselves) {
  const World world;
  CommitScriptedSlowdown(world, "timeout = '2s'",
                         "setsid sh -c 'sleep 600 & echo $! >>~/pids'; sleep 600");
  EXPECT_EQ(world.Perflab("run --local --revision HEAD").status, 3);
  const int detached = std::stoi(Contents(world / "pids"));
  WaitUntil("it is gone", [&] { return kill(detached, 0) != 0; });
}

TEST(Restart, ALabWaitsForTheAgentOfOneThatWasKilled) {
  World world;
  world.Up().Stop(SIGKILL);
  std::optional earlier = Must(system::ClaimDataFolder(world / "lab/agent", absl::Minutes(1)));
  const Background& lab = world.Start("perflab up --data ~/lab --listen 127.0.0.1:0");
  WaitUntil("it waits", [&] { return absl::StrContains(lab.Log(), "an earlier agent"); });
  earlier.reset();
  WaitUntil("it is ready", [&] { return absl::StrContains(lab.Log(), "ready at"); });
  EXPECT_EQ(world.Data("machines").Rows().at(0)["state"], "idle");
}

TEST(FailedJob, AMachineThatStaysAwayFailsVisibly) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up("--no-agent --offline-limit 1s");
  EXPECT_EQ(world.StartAgent("away").Stop(SIGTERM), 0);
  const Outcome run = world.Perflab(absl::StrCat("run", kBothCommits));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.Row({{"status", "failed"}})["message"].get<std::string>(), HasSubstr("offline"));
}

}  // namespace
}  // namespace perflab::test
