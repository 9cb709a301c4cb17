#include <csignal>
#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

TEST(RealBenchmarks, SeparateProcessesFindTheSlowdownAndSurviveARestart) {
  World world;
  world.Shell("$EXAMPLES/make-repository.sh .");
  Background& controller = world.StartController();
  world.StartAnalyzer();
  world.StartAgent("one");
  world.StartAgent("two");
  // The threshold is far above any machine's noise, and far below the slowdown.
  const std::string sides = " --base HEAD~1 --diff HEAD --threshold 100%";
  const Outcome run = world.Data("run --rounds 8" + sides);
  for (const char* machine : {"one", "two"}) {
    for (const char* configuration : {"gcc", "clang"}) {
      for (const std::string benchmark : {"LookUp", "Checksum", "CountLines"}) {
        const Json row = run.Row({{"benchmark", benchmark},
                                  {"metric", "time"},
                                  {"machine", machine},
                                  {"configuration", configuration}});
        EXPECT_EQ(row["verdict"], benchmark == "LookUp" ? "Slower" : "Same") << row;
        EXPECT_EQ(row["basis"], "rounds");
        EXPECT_EQ(row["os"], "linux");
      }
    }
  }
  controller.Stop(SIGKILL);
  world.StartController();
  WaitUntil("the analyzer is back", [&] { return world.Perflab("matrix --run 1").status == 0; });
  EXPECT_EQ(world.Data("matrix --project words" + sides).out, run.out);
}

TEST(Lab, UpServesCommandsWithNoSettingsAndStopsCleanly) {
  World world;
  CommitScriptedSlowdown(world);
  Background& up = world.Up();
  EXPECT_THAT(Json::parse(Contents(world / "lab/connection.json"))["web"].get<std::string>(),
              testing::StartsWith("http://127.0.0.1:"));
  const std::string table =
      world.Shell("env -u PERFLAB_CONNECTION perflab run --base HEAD~1 --diff HEAD --rounds 6");
  EXPECT_THAT(table, testing::ContainsRegex("work +Slower +0.50 "));
  EXPECT_THAT(table, testing::ContainsRegex("rest +Same +1.00 "));
  EXPECT_EQ(world.Perflab("matrix --run 1 --fail-on-regression").status, 1);
  EXPECT_EQ(world.Perflab("matrix --run 1 --fail-on-regression --filter rest").status, 0);
  EXPECT_EQ(world.Data("runs").Row({{"id", 1}})["state"], "succeeded");
  EXPECT_EQ(up.Stop(SIGTERM), 0);
  const Outcome after = world.Perflab("machines");
  EXPECT_EQ(after.status, 3);
  EXPECT_THAT(after.err, HasSubstr("perflab up"));
}

TEST(Lab, AnAgentSpoolsThroughAnOutageAndItsOwnDeathAndRepeatsNothing) {
  World world;
  CommitScriptedSlowdown(world, "",
                         "echo >>~/launches; if [ $(wc -l <~/launches) = 9 ]; then while [ ! -e "
                         "~/go ]; do sleep 0.05; done; fi");
  Background& controller = world.StartController();
  world.StartAnalyzer();
  Background& agent = world.StartAgent("one");
  Background& run = world.Start("perflab run --base HEAD~1 --diff HEAD --rounds 10");
  world.WaitForLaunches(1, 8);
  controller.Stop(SIGKILL);
  world.Shell("touch ~/go");
  WaitUntil("the agent has gone on alone",
            [&] { return Contents(world / "launches").size() == 20; });
  WaitUntil("the agent has spooled it all",
            [&] { return world.Shell("grep -rl work, ~/one/spool | wc -l") == "12"; });
  agent.Stop(SIGKILL);
  world.StartController();
  world.StartAgent("one");
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_EQ(Contents(world / "launches").size(), 20);
  EXPECT_THAT(run.Log(), testing::ContainsRegex("work +Slower .* 10 rounds"));
  EXPECT_EQ(world.Shell("perflab export --project p | grep -c ^work,"), "20");
}

TEST(Lab, AJobWhoseAgentDiedIsTriedAgain) {
  World world;
  CommitScriptedSlowdown(world, "", "[ -e ~/go ] || { touch ~/waiting; sleep 600; }");
  world.Up("--no-agent");
  Background& agent = world.StartAgent("one");
  EXPECT_EQ(world.Perflab("run --base HEAD~1 --diff HEAD --rounds 6 --detach").out, "1\n");
  WaitUntil("it measures", [&] { return std::filesystem::exists(world / "waiting"); });
  agent.Stop(SIGKILL);
  world.Shell("touch ~/go");
  world.StartAgent("one");
  EXPECT_EQ(world.Data("run --attach 1").Row({{"benchmark", "work"}})["verdict"], "Slower");
  EXPECT_EQ(world.Data("runs 1").Rows()[0]["attempt"], 2);
}

TEST(Lab, CancelAndInterruptStopARunAndLogsFollowIt) {
  World world;
  CommitScriptedSlowdown(world, "build = 'echo compiling; sleep 600'");
  world.Up();
  world.Data("run --base HEAD~1 --diff HEAD --detach");
  Background& logs = world.Start("perflab logs 1 --follow");
  WaitUntil("the log shows", [&] { return absl::StrContains(logs.Log(), "\ncompiling"); });
  EXPECT_EQ(world.Perflab("cancel 1").status, 0);
  EXPECT_EQ(logs.Wait(), 0);

  Background& run = world.Start("perflab run --base HEAD~1 --diff HEAD");
  WaitUntil("it builds", [&] { return absl::StrContains(run.Log(), "building"); });
  EXPECT_EQ(run.Stop(SIGINT), 3);
  for (const Json& row : world.Data("runs").Rows()) EXPECT_EQ(row["state"], "cancelled");
}

TEST(Lab, SelectorsChooseMachinesByFactsAndLabels) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up("--no-agent");
  world.StartAgent("one", "--label quiet");
  world.StartAgent("two");
  const Outcome run = world.Data("run --base HEAD~1 --diff HEAD --rounds 1 --on os=linux,quiet");
  EXPECT_EQ(run.Row({{"benchmark", "work"}})["machine"], "one");
}

TEST(Lab, RevisionsAreOrderedByAncestryAndNotByArrival) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up();
  world.Data("run --revision HEAD");
  world.Data("run --revision HEAD~1");
  const Json revisions = world.Data("revisions --project p").Rows();
  ASSERT_EQ(revisions.size(), 2);
  EXPECT_EQ(revisions[0]["revision"], world.Shell("git rev-parse HEAD"));
  const Json row =
      world.Data("matrix --project p --base main~1 --diff main").Row({{"benchmark", "work"}});
  EXPECT_EQ(row["verdict"], "Slower");
  EXPECT_EQ(row["basis"], "launches");
}

}  // namespace
}  // namespace perflab::test
