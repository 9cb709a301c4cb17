#include "absl/strings/str_replace.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// Each comment is where a cause is planted.
constexpr const char* kPlantable = R"(#include <benchmark/benchmark.h>
#include <unistd.h>
#include <string>
#include <vector>
#define APART __attribute__((noinline))
static long Sum(const std::vector<int>& values) {
  long sum = 0;
  for (int value : values) sum = sum * 31 + value;
  // work
  return sum;
}
APART size_t Find(const std::string& text) {
  return /* allocation */ text.find('z');
}
std::vector<unsigned> table(1 << 24, 1);
APART unsigned Walk(unsigned at) {
  for (int step = 0; step < 500; ++step) {
    at = at * 1664525 + 1013904223;
    at += table[(at >> 8) & 0x3ff];
  }
  return at;
}
APART void Flush() {
  for (int step = 0; step < 5000; ++step) benchmark::DoNotOptimize(step);
  // waiting
}
void Work(benchmark::State& state) {
  std::vector<int> values(500, 3);
  for (auto _ : state) benchmark::DoNotOptimize(Sum(values));
}
void Allocation(benchmark::State& state) {
  std::string text(100, 'x');
  for (auto _ : state) benchmark::DoNotOptimize(Find(text));
}
void Cache(benchmark::State& state) {
  unsigned at = 1;
  for (auto _ : state) benchmark::DoNotOptimize(at = Walk(at));
}
void Waiting(benchmark::State& state) { for (auto _ : state) Flush(); }
BENCHMARK(Work); BENCHMARK(Allocation); BENCHMARK(Cache); BENCHMARK(Waiting);
BENCHMARK_MAIN();
)";

TEST(Explain, NamesTheKindFunctionAndLineOfEachCauseInTheWorkingTree) {
  const World world;
  world.Commit({{"bench.cc", kPlantable},
                {"perflab.toml", ProjectWith("build = 'c++ -O2 -g bench.cc -lbenchmark -o bench'\n"
                                             "run = './bench --benchmark_format=json'")}});
  world.Write("bench.cc",
              absl::StrReplaceAll(
                  kPlantable,
                  {{"// work",
                    "for (int n = 0; n < 3; ++n) for (int value : values) sum = sum * 17 + value;"},
                   {"/* allocation */ text", "(text + text + text)"},
                   {"0x3ff", "0xffffff"},
                   {"// waiting", "usleep(200);"}}));
  const Outcome found =
      world.Data("explain --local --base HEAD --diff . --filter '*' --threshold 50%");
  for (const auto& [benchmark, cause, measure, line, words] :
       std::vector<std::tuple<std::string, std::string, std::string, int, std::string>>{
           {"Work", "work", "instructions", 9, "more work in Sum, inlined into Work("},
           {"Allocation", "allocation", "instructions", 13, "more allocation in Find"},
           {"Cache", "cache", "cache_misses", 19, "more cache misses in Walk("},
           {"Waiting", "waiting", "waiting_ns", 25, "more waiting in Flush("}}) {
    const Json row = found.Row({{"benchmark", benchmark}, {"file", "bench.cc"}});
    EXPECT_EQ(row["cause"], cause) << row;
    EXPECT_EQ(row["measure"], measure) << row;
    EXPECT_EQ(row["line"], line) << row;
    EXPECT_THAT(row["summary"], HasSubstr(words));
    EXPECT_GT(row["diff"], row["base"]);
    EXPECT_GT(row["accounted"], 0) << row;
  }
  EXPECT_THAT(found.err, HasSubstr("Time and instructions disagree"));
}

// A program that times itself. HEAD gives Check five times the work.
void CommitOwnTiming(const World& world, const std::string& more) {
  const std::string source = R"(#include <stdio.h>
#include <time.h>
volatile long sink;
__attribute__((noinline)) void Mix(void) { for (int at = 0; at < 1000000 * SCALE; ++at) sink += at; }
__attribute__((noinline)) void Check(void) {
  for (int at = 0; at < 2000000 * SCALE; ++at) sink = sink * 31 + at;
}
int main(int count, char** words) {
  const clock_t start = clock();
  Mix();
  Check();
  fprintf(fopen(words[1], "w"), "benchmark,value\nall,%ld\n", (long)(clock() - start) * 1000);
}
)";
  world.Commit(
      {{"bench.c", source}, {"perflab.toml", ProjectWith("run = './bench {output}'\n" + more)}});
  world.Commit({{"bench.c", absl::StrReplaceAll(source, {{"2000000", "10000000"}})}});
}

TEST(Explain, OpensWithItsSentenceAndTakesARunOrTwoConfigurations) {
  World world;
  CommitOwnTiming(world,
                  "build = 'cc {level} -DSCALE=1 -o bench bench.c'\n"
                  "[configurations.fast]\nvars = { level = '-O2' }\n"
                  "[configurations.slow]\nvars = { level = '-O0' }");
  world.Up();
  world.Shell("perflab run --base HEAD~1 --diff HEAD --configuration fast");
  const Outcome report = world.Perflab("explain --run 1 --filter all");
  EXPECT_EQ(report.status, 0) << report.err;
  EXPECT_THAT(report.out, testing::ContainsRegex(
                              "^all takes [^\n]*, most likely from more work in Check\\.\n"));
  EXPECT_THAT(report.out,
              testing::AllOf(HasSubstr("% of the change in time"), HasSubstr("build it with -g"),
                             HasSubstr("+    6    for (int at = 0; at < 10000000 * SCALE;"),
                             HasSubstr("Check changed")));
  EXPECT_THAT(world.Shell("perflab explain --attach 1 --format csv"),
              StartsWith("benchmark,function,measure,base,diff,"));
  EXPECT_THAT(world.Shell("perflab explain --attach 1 --format html"),
              HasSubstr("class=\"flame-graph\""));
  const Outcome levels =
      world.Data("explain --revision HEAD --base-configuration fast --diff-configuration slow");
  EXPECT_THAT(levels.err, HasSubstr("1 benchmark"));
  EXPECT_EQ(levels.Rows().at(0)["configuration"], "fast vs slow");

  for (const auto& [flags, cause] : std::map<std::string, std::string>{
           {"--base HEAD", "give --base REV and --diff REV"},
           {"--revision HEAD", "give one --base and one --diff"},
           {"--base nope --diff HEAD", "unknown revision"},
           {"--base HEAD~1 --diff HEAD --filter nope", "check --filter"},
           {"--base HEAD~1 --diff HEAD --measure cycles", "write time or instructions"},
           {"--run 1 --local", "need a lab"}}) {
    const Outcome refused = world.Perflab("explain " + flags);
    EXPECT_EQ(refused.status, 2) << flags;
    EXPECT_THAT(refused.err, HasSubstr(cause));
  }
  const Outcome uncounted = world.Perflab("run --revision HEAD --measure instructions --rounds 1");
  EXPECT_EQ(uncounted.status, 3);
  EXPECT_THAT(uncounted.err, HasSubstr("with format = \"command\", the whole launch is counted"));
}

TEST(Explain, TellsAProgramsOwnBenchmarksApartAndFromItsSetUp) {
  const std::string source = R"(#include <stdio.h>
#include <time.h>
#include <unistd.h>
#define APART __attribute__((noinline)) void
int cells[1024][1024];
volatile long sink;
APART SetUp(void) { for (int at = 0; at < 20000000; ++at) sink += at; for (int at = 0; at < 1 << 20; ++at) cells[at >> 10][at & 1023] = at; }
APART RunRows(void) { for (int i = 0; i < 1024; ++i) for (int j = 0; j < 1024; ++j) sink += cells[i][j]; }
APART RunFlush(void) { for (int at = 0; at < 100000; ++at) sink += at; /* sleep */ }
void Time(const char* name, void (*run)(void)) {
  struct timespec from, to;
  clock_gettime(CLOCK_MONOTONIC, &from);
  run();
  clock_gettime(CLOCK_MONOTONIC, &to);
  printf("%s,%ld\n", name, (to.tv_sec - from.tv_sec) * 1000000000 + to.tv_nsec - from.tv_nsec);
}
int main(void) { SetUp(); puts("benchmark,value"); Time("rows", RunRows); Time("flush", RunFlush); }
)";
  const World world;
  world.Commit(
      {{"bench.c", source},
       {"perflab.toml", ProjectWith("build = 'cc -O1 -g -o bench bench.c'\nrun = './bench'")}});
  world.Write("bench.c", absl::StrReplaceAll(source, {{"cells[i][j]", "cells[j][i]"},
                                                      {"/* sleep */", "usleep(5000);"}}));
  const Outcome found = world.Data("explain --local --base HEAD --diff . --threshold 30%");
  found.Row({{"benchmark", "rows"}, {"function", "RunRows"}, {"cause", "cache"}, {"line", 8}});
  found.Row({{"benchmark", "flush"}, {"function", "RunFlush"}, {"cause", "waiting"}, {"line", 9}});
  EXPECT_THAT(world.Data("explain --local --base HEAD --diff HEAD").err,
              HasSubstr("the same revision"));
}

TEST(Explain, NamesAMissingToolAndFallsBackOnPerf) {
  const World world;
  CommitOwnTiming(
      world,
      "build = 'PATH=/usr/bin:/bin cc -O2 -g -DSCALE=60 -o bench bench.c'\nenv = { PATH = '" +
          (world / "tools").string() + "' }");
  world.Shell(
      "mkdir ~/tools; for tool in cat chmod grep mkdir objdump rm tee true; do ln -s $(which "
      "$tool) ~/tools; done");
  const std::string explain = "explain --local --base HEAD~1 --diff HEAD --rounds 6";
  const Outcome none = world.Perflab(explain);
  EXPECT_EQ(none.status, 0) << none.err;
  EXPECT_THAT(
      none.out,
      testing::AllOf(
          HasSubstr("there is no profile to say why"),
          HasSubstr("valgrind is not installed on this machine; install the package valgrind"),
          HasSubstr("install linux-perf")));
  if (world.Shell("perf stat -e task-clock:u true 2>/dev/null && echo yes || true") != "yes")
    GTEST_SKIP() << "this kernel lets no process sample its own events";
  world.Shell("ln -s $(which perf) ~/tools");
  const Json sampled = world.Data(explain).Rows().at(0);
  EXPECT_THAT(sampled["summary"], HasSubstr("more work in Check, at bench.c:6."));
  EXPECT_EQ(sampled["measure"], "time_ns");
}

// Its command spins for as many steps as the file "steps" says, and then sleeps as "sleep" does.
void CommitSpinning(const World& world, int steps, const std::string& sleep = "0") {
  world.Commit(
      {{"steps", absl::StrCat(steps)},
       {"sleep", sleep},
       {"spin.c",
        "#include <unistd.h>\nvolatile long sink;\n"
        "__attribute__((noinline)) void Spin(void) { for (int at = 0; at < STEPS; ++at) sink += "
        "at; }\n"
        "int main(void) { Spin(); usleep(SLEEP); }\n"},
       {"perflab.toml",
        ProjectWith("build = 'cc -O2 -DSTEPS=$(cat steps) -DSLEEP=$(cat sleep) -o spin spin.c'\n"
                    "run = ['./spin']\nformat = 'command'")}});
}

TEST(CountedInstructions, HaveAThresholdOfOnePercentInGatesHistoriesAndBisection) {
  World world;
  world.Up();
  for (int at = 0; at < 8; ++at) {
    CommitSpinning(world, 1'000'000 + at);
    world.Shell("perflab run --revision HEAD --measure instructions --rounds 1");
  }
  CommitSpinning(world, 1'020'000);
  const std::string culprit = world.Shell("git rev-parse HEAD");
  CommitSpinning(world, 1'020'001);
  world.Shell("perflab run --revision HEAD --measure instructions --rounds 1");
  WaitUntil("its alert has the culprit", [&] {
    const Json alerts = world.Data("alerts --project p").Rows();
    return alerts.size() == 1 && alerts[0]["culprit"] == culprit;
  });
  EXPECT_THAT(world.Shell("perflab alert show 1"),
              HasSubstr("more instructions, most likely from more work in Spin"));

  const std::string gate =
      "run --base HEAD~2 --diff HEAD --measure instructions --fail-on-regression";
  const Outcome failed = world.Perflab(gate);
  EXPECT_EQ(failed.status, 1) << failed.err;
  EXPECT_THAT(failed.out, HasSubstr("and 1% for instructions"));
  EXPECT_EQ(world.Perflab(gate + " --threshold 5%").status, 0);
  world.Data("bisect --good HEAD~9 --bad HEAD --measure instructions")
      .Row({{"culprit", culprit}, {"metric", "instructions"}});
}

TEST(CountedInstructions, ThoseOfAShellBeforeItForksOrExecsCountOnce) {
  const World world;
  const auto count = [&](const std::string& after) {
    world.Commit(
        {{"loop.sh", "i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done\n" + after},
         {"perflab.toml",
          ProjectWith("run = ['sh', 'loop.sh']\nformat = 'command'\nmeasure = 'instructions'")}});
    return world.Data("run --local --revision HEAD --rounds 1").Rows().at(0)["diff"].get<double>();
  };
  const double alone = count("");
  EXPECT_NEAR(count("exec true") / alone, 1, 0.05);
  EXPECT_NEAR(count("(:); : | :; /bin/true; :") / alone, 1, 0.05);
}

TEST(CountedInstructions, AMatrixSaysWhereTheyAndTimeDisagree) {
  World world;
  CommitSpinning(world, 1'000'000);
  CommitSpinning(world, 1'000'000, "30000");
  world.Up();
  world.Data("run --base HEAD~1 --diff HEAD --measure instructions")
      .Row({{"verdict", "Same"}, {"base_count", 3}});
  world.Shell("perflab run --base HEAD~1 --diff HEAD");
  EXPECT_THAT(world.Shell("perflab matrix --project p --base HEAD~1 --diff HEAD"),
              HasSubstr("Time and instructions disagree: micro on "));
  EXPECT_THAT(
      world.Shell("perflab explain --base HEAD~1 --diff HEAD --measure instructions 2>/dev/null"),
      testing::AllOf(HasSubstr("more waiting in main"),
                     HasSubstr("Time and instructions disagree")));
}

}  // namespace
}  // namespace perflab::test
