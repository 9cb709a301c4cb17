#include <thread>
#include "absl/strings/match.h"
#include "tests/harnesses/counted_suites.h"
#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

class Instructions : public testing::TestWithParam<size_t> {};

TEST_P(Instructions, OnePercentMoreWorkIsFoundBesideABusyNeighbourAndNoneIsNot) {
  const CountedSuite suite = CountedSuites()[GetParam()];
  SKIP_WITHOUT_HARNESS(suite.needs);
  const World world;
  CommitCountedSuite(world, suite);
  const std::jthread neighbour([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
    }
  });
  const std::string run = "run --local --measure instructions --threshold 0.5% ";
  const Outcome more = world.Data(run + "--base HEAD~1 --diff HEAD");
  ASSERT_EQ(more.Rows().size(), 1) << more.out;
  const Json row = more.Row({{"metric", "instructions"}, {"verdict", "Slower"}});
  EXPECT_NEAR(row["ratio"], 1 / 1.01, 0.001);
  EXPECT_THAT(row["unit"], testing::AnyOf("instr (Callgrind)", "instr (counters)"));
  // A few instructions a step, without the three million steps before the loop.
  const double each = row["base"].get<double>() / (suite.name == "command" ? 1e6 : 1e3);
  EXPECT_THAT(each, testing::AllOf(testing::Gt(3), testing::Lt(10)));
  world.Data(run + "--base HEAD~2 --diff HEAD~1")
      .Row({{"verdict", "Same"}, {"inconclusive", false}});
}

INSTANTIATE_TEST_SUITE_P(Each, Instructions, testing::Range<size_t>(0, 5), [](const auto& one) {
  const std::string name = CountedSuites()[one.index].name;
  return name.substr(0, name.find('-'));
});

TEST(CountedHarnesses, APausedTimerIsLeftOutAndThreadsAreRefused) {
  const World world;
  CountedSuite suite = CountedSuites().front();
  suite.source += R"(
void Pauses(benchmark::State& state) {
  for (auto _ : state) { state.PauseTiming(); Add(20000); state.ResumeTiming(); Add(1000); }
}
BENCHMARK(Pauses);
BENCHMARK(Sum)->Name("Threads")->Threads(2);
)";
  CommitCountedSuite(world, suite);
  const std::string run =
      "run --local --revision HEAD~1 --rounds 1 --measure instructions --filter ";
  const Outcome both = world.Data(run + "Sum Pauses");
  EXPECT_NEAR(both.Row({{"benchmark", "Pauses"}})["diff"].get<double>() /
                  both.Row({{"benchmark", "Sum"}})["diff"].get<double>(),
              1, 0.05);
  if (both.Rows()[0]["unit"] == "instr (Callgrind)")
    ExpectFailureNaming(world.Perflab(run + "'Threads*'"), "its threads each run a timed loop");
}

// This machine may have no counters, so the kernel's clock of the task stands in for one.
TEST(CountedHarnesses, AHarnessReadsACounterInPlaceOfItsClockUnlessItIsStatic) {
  const World world;
  CountedSuite suite = CountedSuites().front();
  suite.suite += "\nmeasure = 'instructions'\nenv = { PERFLAB_CLOCK_EVENT = '1 1' }";
  CommitCountedSuite(world, suite);
  if (world.Shell("perf stat -e task-clock:u true 2>/dev/null && echo yes || true") != "yes")
    GTEST_SKIP() << "this kernel lets no process count its own events";
  const std::string run = "run --local --revision HEAD --rounds 1";
  const double counted = world.Data(run).Row({{"unit", "instr (counters)"}})["diff"];
  const double timed = world.Data(run + " --measure time").Row({{"metric", "cpu_time"}})["diff"];
  EXPECT_THAT(counted / timed, testing::AllOf(testing::Gt(0.1), testing::Lt(10)));

  world.Shell(
      R"(echo 'extern "C" int clock_gettime(int id, void* to) { return syscall(SYS_clock_gettime, id, to); }' >clock.cc
                 c++ -O2 -include unistd.h -include sys/syscall.h -c clock.cc && c++ -O2 bench.cc clock.o -lbenchmark -o ~/bench)");
  world.Data(run).Row({{"unit", "instr (Callgrind)"}});
}

TEST(CountedHarnesses, GoTestIsCountedWithoutItsCompilerAndPackageByPackage) {
  SKIP_WITHOUT_HARNESS("/usr/bin/go");
  const World world;
  CountedSuite suite = CountedSuites()[3];
  suite.prepare =
      "echo 'module x.io/sum' >go.mod; mkdir more; sed s/1000/30000/ sum_test.go >more/sum_test.go";
  suite.suite = "run = ['go', 'test', '-vet=off', '-bench=.', './...']\nmeasure = 'instructions'";
  CommitCountedSuite(world, suite);
  const Json rows = world.Data("run --local --revision HEAD~1 --rounds 1").Rows();
  ASSERT_EQ(rows.size(), 2);
  for (const Json& row : rows) {
    const double steps = absl::StrContains(row["benchmark"].dump(), "/more.") ? 30'000 : 1000;
    EXPECT_THAT(row["diff"].get<double>() / steps, testing::AllOf(testing::Gt(3), testing::Lt(10)))
        << row;
  }
}

}  // namespace
}  // namespace perflab::test
