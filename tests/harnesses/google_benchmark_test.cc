#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

constexpr const char* kGoogleBenchmarkSource = R"source(
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <unistd.h>
bool Has(const char* marker) { return access(marker, F_OK) == 0; }
void First(benchmark::State& state) { for (auto _ : state) {} }
void Skips(benchmark::State& state) { state.SkipWithMessage("no GPU"); }
void Fails(benchmark::State& state) { state.SkipWithError("wrong sum"); }
void Breaks(benchmark::State& state) {
  if (Has("breaks.marker")) state.SkipWithError("new bug");
  if (Has("dies.marker")) abort();
  First(state);
}
BENCHMARK(First);
BENCHMARK(Skips);
BENCHMARK(Fails);
BENCHMARK(Breaks);
BENCHMARK(First)->Name("Größe<a*, b[2]> (c|d) \"$e\" {f}\\")->Arg(-1);
BENCHMARK(First)->Name("Last");
BENCHMARK_MAIN();
)source";

TEST(RealGoogleBenchmark, NoBenchmarkCostsAnotherItsResults) {
  SKIP_WITHOUT_HARNESS(Tools() + "/harnesses/include/benchmark");
  const World world;
  world.Write("bench.cc", kGoogleBenchmarkSource);
  world.Shell(CondaCompiler() + "bench.cc -lbenchmark -o ~/bench");
  const std::string suite =
      "run = 'exec ~/bench --benchmark_min_time=50x --benchmark_out={output}'\nbatch = ";
  const Words sound = {"First", R"x(Größe<a*, b[2]> (c|d) "$e" {f}\/-1)x", "Last"};
  for (const std::string& batch : Batches()) {
    SCOPED_TRACE("batch = " + batch);
    const Outcome run = RunSides(world, suite + batch, "breaks.marker");
    ExpectMeasured(run, sound);
    ExpectStatus(run, "Skips", "skipped", "no GPU");
    ExpectStatus(run, "Fails", "failed", "on both sides: wrong sum");
    ExpectStatus(run, "Breaks", "failed", "on the diff side: new bug");
    EXPECT_EQ(run.status, 0) << "the harness exits as if all were well, so no job fails";
  }

  const auto gate = [&](const std::string& flags) {
    return world.Perflab("run --local --rounds 1 --filter Breaks --fail-on-regression " + flags)
        .status;
  };
  EXPECT_EQ(gate("--base HEAD~1 --diff HEAD"), 3);
  EXPECT_EQ(gate("--base HEAD~1 --diff HEAD --allow-missing 1 --filter First"), 0);
  EXPECT_EQ(gate("--base HEAD --diff HEAD~1 --filter First"), 0);
  EXPECT_EQ(gate("--base HEAD --diff HEAD~1"), 2) << "nothing was compared";

  const Outcome died = RunSides(world, suite + "9", "dies.marker");
  ExpectMeasured(died, sound);
  ExpectStatus(died, "Breaks", "failed", "crashed with signal 6");
  ExpectFailureNaming(died, "Breaks at");
}

}  // namespace
}  // namespace perflab::test
