#include "absl/strings/str_join.h"
#include "controller/planning/fan_out.h"
#include "controller/planning/stages.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

using test::Must;
using test::Proto;

v1::Run RunOf(const std::string& more, const std::string& more_config = "") {
  return Must(AcceptRequest(Proto<v1::RunRequest>(absl::StrCat(
      R"(config { project: "p" repository { location: "." } )", more_config,
      R"( suites { name: "s" batch: 1 run { by_os { key: "linux" value { shell: "b --benchmark_out={output}" } } } } }
          arms { revision { id: "old" } } arms { revision { id: "new" } } )",
      more))));
}

std::vector<v1::Machine> ThreeMachines() {
  return {
      Proto<v1::Machine>(R"(name: "ampere" enrolled: true facts { os: "linux" arch: "arm64" })"),
      Proto<v1::Machine>(R"(name: "surface" enrolled: true facts { os: "windows" arch: "arm64" })"),
      Proto<v1::Machine>(R"(name: "xeon" enrolled: true facts { os: "linux" arch: "x64" })")};
}

TEST(FanOut, MakesAJobForEachMachineAndConfigurationThatFits) {
  const v1::Run run = RunOf(
      R"(selector: "os=linux")",
      R"(configurations { name: "jit" } configurations { name: "x86" on: "arch=x64" arch: "x86" })");
  std::vector<std::string> jobs;
  for (const v1::Job& job : Must(FanOut(run, ThreeMachines()))) {
    jobs.push_back(absl::StrCat(job.machine(), " ", job.configuration(), " ", job.facts().arch()));
  }
  EXPECT_THAT(jobs, testing::ElementsAre("ampere jit arm64", "xeon jit x64", "xeon x86 x86"));
}

TEST(FanOut, SkipsAMachineWithoutACommandVisibly) {
  const v1::Job job = Must(FanOut(RunOf(""), ThreeMachines())).at(1);
  EXPECT_EQ(job.state(), v1::STATE_SKIPPED);
  EXPECT_THAT(job.message(), testing::HasSubstr("windows"));
}

TEST(FanOut, NamesTheMachinesWhenNoneMatches) {
  EXPECT_THAT(test::ErrorOf(FanOut(RunOf(R"(selector: "arch=riscv")"), ThreeMachines())),
              testing::HasSubstr("ampere (os=linux,arch=arm64)"));
}

// Each launch of a job as its benchmark and round, through all stages.
std::vector<std::string> LaunchesOf(const v1::Run& run, const Listings& listings,
                                    const std::set<std::string>& failed = {}) {
  const v1::Job job = Must(FanOut(run, ThreeMachines())).front();
  std::vector<std::string> launches;
  MeasuringStage stage;
  do {
    stage = MeasuringSteps(run, job, listings, failed, stage.next_slot);
    for (const v1::Step& step : stage.steps)
      launches.push_back(absl::StrCat(step.tag().listed(0), step.tag().round()));
  } while (!stage.steps.empty());
  return launches;
}

TEST(Stages, LaunchesEachBenchmarkOnEveryArmBackToBack) {
  const Listings listings = {{{0, 0}, {"a", "b"}}, {{0, 1}, {"a", "b", "new"}}};
  EXPECT_THAT(LaunchesOf(RunOf("rounds: 2"), listings),
              testing::ElementsAre("a0", "a0", "b0", "b0", "new0", "a1", "a1", "b1", "b1", "new1"));
  EXPECT_THAT(LaunchesOf(RunOf(R"(rounds: 1 filters: "b")"), listings),
              testing::ElementsAre("b0", "b0"));
  EXPECT_THAT(LaunchesOf(RunOf("rounds: 1"), listings, {"0/1"}),
              testing::ElementsAre("b0", "b0", "new0"));
}

TEST(Stages, BenchmarksThatLeaveTheirBatchStillGetEveryRound) {
  v1::Run run = RunOf("rounds: 3");
  run.mutable_request()->mutable_config()->mutable_suites(0)->set_batch(3);
  const v1::Job job = Must(FanOut(run, ThreeMachines())).front();
  const std::vector<std::string> names = {"a", "b", "c", "d"};
  std::vector<std::string> launches;
  LaunchedAlone alone;
  MeasuringStage stage;
  do {
    stage = MeasuringSteps(run, job, {{{0, 0}, names}, {{0, 1}, names}}, {}, stage.next_slot, {},
                           alone);
    for (const v1::Step& step : stage.steps) {
      const v1::StepTag& tag = step.tag();
      if (tag.arm() == 0)
        launches.push_back(
            absl::StrCat(absl::StrJoin(tag.listed(), ""), tag.round(), "#", tag.batch()));
    }
    alone = {{0, "c"}};
  } while (!stage.steps.empty());
  EXPECT_EQ(absl::StrJoin(launches, " "), "abc0#1 d0#2 c0#5 ab1#1 d1#2 c1#5 ab2#1 d2#2 c2#5");
}

TEST(Stages, ALongJobLosesNoLaunchBetweenStages) {
  EXPECT_EQ(LaunchesOf(RunOf("rounds: 3000"), {{{0, 0}, {"a", "b"}}, {{0, 1}, {"a", "b"}}}).size(),
            12000);
}

TEST(Stages, EveryArmGoesFirstEquallyOften) {
  for (uint32_t arms = 2; arms <= 5; ++arms) {
    std::vector<int> first(arms);
    for (uint32_t round = 0; round < 6 * arms; ++round)
      ++first[BalancedOrder(arms, round, 99).front()];
    EXPECT_THAT(first, testing::Each(6));
  }
}

}  // namespace
}  // namespace perflab::controller
