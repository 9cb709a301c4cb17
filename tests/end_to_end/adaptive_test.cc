#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

// "steady" never changes. "flaky" is slow at HEAD in its first eight launches only, and "wild"
// swings there until its 30th.
void CommitMoodyBenchmarks(const World& world) {
  CommitCountedLaunches(world, "steady\nflaky\nwild\n", R"sh(
[ $1 = flaky -a $count -le 8 ] && value=200
[ $1 = wild -a $count -le 30 ] && value=$((count % 2 ? 70 : 143))
[ $1 = wild -a $count = 14 -a -e ~/hold ] && { rm ~/hold; touch ~/held; sleep 600; })sh");
}

int LaunchesOf(const World& world, const std::string& benchmark) {
  return static_cast<int>(Contents(world / ("count-" + benchmark)).size());
}

TEST(UntilSure, OnlyTheUndecidedGoOnAndAGateChecksWhatItFlagged) {
  World world;
  CommitMoodyBenchmarks(world);
  world.Up();
  const Outcome gate = world.Data("run --base HEAD~1 --diff HEAD --fail-on-regression");
  EXPECT_THAT(gate.err, testing::HasSubstr("0 of 1 held"));
  EXPECT_EQ(gate.Row({{"benchmark", "wild"}})["inconclusive"], false);
  EXPECT_GE(LaunchesOf(world, "wild"), 40);
  EXPECT_LT(LaunchesOf(world, "steady"), 12);

  world.Shell("rm ~/count-*");
  const Outcome hurried = world.Data("run --base HEAD~1 --diff HEAD --budget 1ms");
  EXPECT_EQ(hurried.Row({{"benchmark", "wild"}})["inconclusive"], true);
  EXPECT_EQ(world.Shell("perflab check >/dev/null && echo sound"), "sound");
}

TEST(UntilSure, ARestartedAgentGoesOnWithTheUndecidedAlone) {
  World world;
  CommitMoodyBenchmarks(world);
  world.Up("--no-agent --backoff 1ms");
  world.Shell("touch ~/hold");
  Background& agent = world.StartAgent("one");
  world.Shell("perflab run --base HEAD~1 --diff HEAD --detach");
  WaitUntil("it is between two looks", [&] { return std::filesystem::exists(world / "held"); });
  const int steady = LaunchesOf(world, "steady");
  agent.Stop(SIGKILL);
  world.StartAgent("one");
  EXPECT_EQ(world.Data("run --attach 1").Row({{"benchmark", "wild"}})["inconclusive"], false);
  EXPECT_EQ(LaunchesOf(world, "steady"), steady);
}

TEST(Calibrate, NamesTheNoisiestBenchmarkAndWhatItCanDetect) {
  const World world;
  CommitMoodyBenchmarks(world);
  const Json rows = world.Data("calibrate --local --rounds 10 --filter wild steady").Rows();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["benchmark"], "wild");
  EXPECT_GT(rows[0]["benchmark_detectable"], 0.2);
  EXPECT_EQ(rows[1]["benchmark_detectable"], 0);
}

}  // namespace

}  // namespace perflab::test
