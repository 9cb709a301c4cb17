// How a real Google Benchmark program is launched.
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Its times are scripted, but for those of Sleeps and Spins, which are noisy at HEAD on purpose.
constexpr const char* kScriptedBenchmarks = R"source(
#include <benchmark/benchmark.h>
#include <unistd.h>
#include <cstdlib>
#include <random>
bool Has(const char* file) { return access(file, F_OK) == 0; }
void Steady(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(Has("new") ? 2e-4 : 1e-4);
}
// At HEAD it is slow only once it has run for a while, as when a cache fills.
void Tires(benchmark::State& state) {
  int done = 0;
  for (auto _ : state) state.SetIterationTime(Has("new") && ++done > 50 ? 3e-4 : 1e-4);
}
void Dies(benchmark::State& state) {
  if (Has("new")) abort();
  Steady(state);
}
const unsigned kWork = 1000 + std::random_device()() % 1000;
void Spins(benchmark::State& state) {
  for (auto _ : state)
    for (unsigned step = 0; step < kWork; ++step) benchmark::DoNotOptimize(step);
}
void Sleeps(benchmark::State& state) {
  for (auto _ : state) {
    for (unsigned step = 0; step < 200 * kWork; ++step) benchmark::DoNotOptimize(step);
    usleep(50);
  }
}
BENCHMARK(Dies)->UseManualTime();
BENCHMARK(Steady)->UseManualTime();
BENCHMARK(Tires)->UseManualTime();
BENCHMARK(Spins);
BENCHMARK(Sleeps);
BENCHMARK_MAIN();
)source";

constexpr const char* kScriptedSuite = "run = 'exec ~/bench --benchmark_out={output}";

void CommitScriptedBenchmarks(const World& world) {
  world.Write("bench.cc", kScriptedBenchmarks);
  world.Shell("c++ bench.cc -lbenchmark -o ~/bench");
  world.Commit({{"perflab.toml", ProjectWith(absl::StrCat(kScriptedSuite, "'"))}});
  world.Commit({{"new", ""}});
}

Json TimeOf(const Outcome& run, const std::string& benchmark) {
  return run.Row({{"benchmark", benchmark}, {"metric", "time"}});
}

constexpr const char* kCompare = "run --local --base HEAD~1 --diff HEAD --metric time ";

TEST(Methods, LaunchesAreShortUnlessALongOneDisagreesOrTheCommandDecides) {
  const World world;
  CommitScriptedBenchmarks(world);
  const std::string line = absl::StrCat(kCompare, "--filter 'Steady*' --filter 'Tires*'");
  for (const char* noise : {"unknown", "known"}) {
    const Outcome run = world.Data(line);
    const Json steady = TimeOf(run, "Steady/manual_time");
    EXPECT_EQ(steady["verdict"], "Slower");
    EXPECT_EQ(steady["base_count"], std::string(noise) == "known" ? 6 : 8);
    EXPECT_THAT(steady["method"], testing::AnyOf("2ms", "8ms", "32ms"));
    EXPECT_EQ(TimeOf(run, "Tires/manual_time")["verdict"], "Slower") << noise;
  }

  world.Write("perflab.toml",
              ProjectWith(absl::StrCat(kScriptedSuite, " --benchmark_min_time=0.001'")));
  const Outcome own = world.Data(line);
  EXPECT_EQ(TimeOf(own, "Tires/manual_time")["verdict"], "Same");
  EXPECT_EQ(TimeOf(own, "Tires/manual_time")["method"], "--benchmark_min_time=0.001");
  EXPECT_THAT(own.err, HasSubstr("gives --benchmark_min_time=0.001 itself, and a launch takes"));
}

TEST(Methods, ACrashCostsTheRestOfItsBatchNothing) {
  const World world;
  CommitScriptedBenchmarks(world);
  const Outcome run = world.Perflab(absl::StrCat(kCompare, "--filter '*manual*' --format json"));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(TimeOf(run, "Dies/manual_time")["message"].dump(), HasSubstr("signal 6"));
  EXPECT_EQ(TimeOf(run, "Steady/manual_time")["verdict"], "Slower");
}

TEST(Methods, OnlyANoisyBenchmarkThatNeverWaitsSharesACore) {
  World world;
  CommitScriptedBenchmarks(world);
  world.Up();
  const auto shared = [&](const std::string& flags) {
    world.Data("run --base HEAD~1 --diff HEAD --budget 3s " + flags);
    return world.Shell("perflab export --project p | grep 'at once' | cut -d, -f1 | sort -u");
  };
  EXPECT_EQ(shared("--filter Spins --back-to-back"), "");
  EXPECT_EQ(shared("--filter Sleeps"), "");
  EXPECT_EQ(shared("--filter Spins"), "Spins");
}

TEST(Methods, SidesThatALaunchCannotTellApartAreSameWithoutMeasuring) {
  const World world;
  world.Commit(
      {{"perflab.toml", ProjectWith("build = 'cut -d\" \" -f1 source >cost; rm source'\n"
                                    "list = 'echo work'\nrun = 'sh bench.sh {benchmark}'")},
       {"bench.sh", "echo >>~/launches; echo benchmark,value; echo $1,$(cat cost)"},
       {"source", "100 is what it costs"}});
  const auto compare = [&](const std::string& flags = "") {
    world.Shell(": >~/launches");
    const Json row = world.Data("run --local --base HEAD --diff . " + flags).Rows().at(0);
    EXPECT_EQ(row["verdict"], "Same");
    EXPECT_EQ(row["message"].is_string(), Contents(world / "launches").empty()) << row;
    return Contents(world / "launches").size();
  };
  EXPECT_EQ(compare(), 0);
  EXPECT_EQ(compare("--rounds 6"), 12);
  world.Write("source", "100 and only a comment differs");
  EXPECT_EQ(compare(), 0);
  world.Write("data.txt", "a launch could read this");
  EXPECT_GT(compare(), 0);
}

}  // namespace
}  // namespace perflab::test
