// What `run --local` shows while it measures, and remembers afterwards.
#include <csignal>

#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// "bad" and "worse" settle at once. "wild" never does, and waits in its 14th launch.
void CommitEarlyVerdicts(const World& world) {
  CommitCountedLaunches(world, "bad\nworse\nwild\n", R"sh(
case $1 in bad) value=200 ;; worse) value=400 ;; *) value=$((count % 2 ? 70 : 143)) ;; esac
[ $1 = wild -a $count = 14 ] && until [ -e ~/go ]; do sleep 0.05; done)sh");
}

TEST(LocalRuns, ALogGetsPlainVerdictsAsTheySettleAndAnInterruptPrintsWhatIsKnown) {
  World world;
  CommitEarlyVerdicts(world);
  Background& run = world.Start("perflab run --local --base HEAD~1 --diff HEAD");
  WaitUntil("a verdict shows", [&] { return absl::StrContains(run.Log(), "Slower  0.50"); });
  EXPECT_EQ(run.Stop(SIGINT), 3);
  EXPECT_THAT(run.Log(), ContainsRegex("worse +Slower +0.25 .*bad +Slower +0.50 "));
  EXPECT_THAT(run.Log(), testing::Not(HasSubstr("\x1b")));
  EXPECT_EQ(world.Data("runs --local").Row({{"id", 1}})["state"], "cancelled");
}

TEST(LocalRuns, ProgressCallsSizesLarger) {
  World world;
  CommitCountedLaunches(world, "fat\nwild\n", "");
  const std::string report = R"sh(
[ $1 = fat ] && printf 'benchmark,metric,unit,value\nfat,heap,B,%s\n' $bytes && exit
echo >>~/count; count=$(wc -l <~/count)
[ $count -ge 28 ] && until [ -e ~/go ]; do sleep 0.05; done
printf 'benchmark,value\nwild,%s\n' $((count % 3 ? 70 : 143)))sh";
  world.Commit({{"bench.sh", "bytes=100" + report}});
  world.Commit({{"bench.sh", "bytes=200" + report}});
  Background& run =
      world.Start("script -qefc 'perflab run --local --base HEAD~1 --diff HEAD' ~/typescript");
  WaitUntil("a verdict shows", [&] { return absl::StrContains(run.Log(), "Larger  0.50"); });
  EXPECT_THAT(run.Log(), HasSubstr("settled (1 larger)"));
  world.Shell("touch ~/go");
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.Log(), testing::Not(ContainsRegex("Slower  0.50|is Slower")));
}

TEST(LocalRuns, ATerminalShowsTheWorstFirstWithTheTimeLeft) {
  World world;
  CommitEarlyVerdicts(world);
  Background& run =
      world.Start("script -qefc 'perflab run --local --base HEAD~1 --diff HEAD' ~/typescript");
  WaitUntil("a verdict shows", [&] { return absl::StrContains(run.Log(), "Slower  0.50"); });
  EXPECT_THAT(run.Log(), ContainsRegex("2 of 3 benchmarks settled .2 slower., [0-9a-z ]+ left\r\n"
                                       "  Slower  0.25[^\n]*worse\r\n"));
  world.Shell("touch ~/go");
  EXPECT_EQ(run.Wait(), 0);
}

TEST(LocalRuns, AreListedAndJudgedAgainWithoutMeasuring) {
  const World world;
  CommitScriptedSlowdown(world, "", "echo >>~/launches");
  EXPECT_THAT(world.Perflab("matrix --local").err, HasSubstr("no run is remembered"));
  const Outcome first = world.Data("run --local --base HEAD~1 --diff HEAD");
  world.Data("run --local --base HEAD --diff HEAD~1");
  world.Shell("rm ~/launches");

  EXPECT_EQ(world.Data("runs --local").Rows().size(), 2);
  EXPECT_EQ(world.Data("matrix --local --run 1").out, first.out);
  EXPECT_EQ(world.Data("matrix --local").Row({{"benchmark", "work"}})["verdict"], "Faster");
  EXPECT_EQ(world.Perflab("matrix --local --run 1 --fail-on-regression").status, 1);
  EXPECT_EQ(world.Perflab("matrix --local --run 1 --fail-on-regression --threshold 150%").status,
            0);
  EXPECT_THAT(world.Perflab("matrix --local --format markdown").out, HasSubstr("| work "));
  EXPECT_THAT(world.Perflab("matrix --local --run 3").err, HasSubstr("run 3 is not among"));
  EXPECT_FALSE(std::filesystem::exists(world / "launches"));

  world.Shell("echo rubbish >~/.perflab/local/runs/2");
  EXPECT_THAT(world.Perflab("matrix --local").err, HasSubstr("runs/2 is damaged"));
  EXPECT_EQ(world.Data("runs --local").Rows().size(), 1);
}

}  // namespace
}  // namespace perflab::test
