// What a gate does with the files and the scripts that people have.
#include "absl/strings/str_split.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string LastLine(const std::string& text) {
  const Words lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
  return lines.empty() ? "" : lines.back();
}

Outcome Gate(const World& world, const std::string& base, const std::string& diff,
             const std::string& flags = "") {
  world.Write("base", base);
  world.Write("diff", diff);
  return world.Perflab("compare -b base -d diff --fail-on-regression " + flags);
}

TEST(Gate, FailsAndSaysWhy) {
  const World world;
  const std::string base = "BenchmarkA-8 9 1000 ns/op 40 p99-ns\nBenchmarkB-8 9 50 ns/op\n";
  struct Case {
    std::string diff;
    int status;
    std::string line;
  };
  for (const auto& [diff, status, line] : std::vector<Case>{
           {base, 0, "Gate passed: 0 of 2 slower."},
           {"BenchmarkA-4 9 2000 ns/op\nBenchmarkB-4 9 50 ns/op\n", 1,
            "Gate failed: 1 of 2 slower."},
           {"BenchmarkA-8 9 1000 ns/op 120 p99-ns\n", 1,
            "1 of 1 slower; 1 not measured on the diff"},
           {"goos: linux\nBenchmarkA-8 9 1000 ns/op\n", 3, "1 failed on the diff side"},
           {"BenchmarkC-8 9 9000 ns/op\n", 2, "Gate failed: nothing was compared"},
           {"BenchmarkA-8 9 2000 ns/op\n--- FAIL: BenchmarkB\n", 3, "1 failed on the diff side"},
           // The package, and the benchmark that may have been in it.
           {"BenchmarkA-8 9 1000 ns/op\nFAIL x.io/b [build failed]\n", 3,
            "2 failed on the diff side"}}) {
    const Outcome gate = Gate(world, base, diff);
    EXPECT_EQ(gate.status, status) << diff;
    EXPECT_THAT(LastLine(gate.out), HasSubstr(line));
    EXPECT_THAT(LastLine(Gate(world, base, diff, "--format csv").err), HasSubstr(line));
  }
  EXPECT_EQ(Gate(world, "BenchmarkA 9 1 ns/op\n--- FAIL: BenchmarkB\n",
                 "BenchmarkA 9 1 ns/op\nBenchmarkB 9 1 ns/op\n")
                .status,
            0);
  EXPECT_THAT(Gate(world, base, base).out, HasSubstr("[p99-ns]"));
}

TEST(Gate, CountsInconclusiveSlowdownsAndMayFailOnThem) {
  const World world;
  const std::string base = "benchmark,value\na,100\n";
  const std::string diff = "benchmark,value\na,120\n";
  const Outcome gate = Gate(world, base, diff);
  EXPECT_EQ(gate.status, 0);
  EXPECT_THAT(gate.out, ContainsRegex("\na +Inconclusive +0.83 +0.64-1.09 "));
  EXPECT_THAT(gate.out, HasSubstr("five launches a side"));
  EXPECT_THAT(LastLine(gate.out), HasSubstr("1 inconclusive slowdown"));
  EXPECT_EQ(Gate(world, base, diff, "--format json").Row({{"verdict", "Same"}})["inconclusive"],
            true);
  EXPECT_EQ(Gate(world, base, diff, "--fail-on-inconclusive").status, 1);
  EXPECT_EQ(Gate(world, diff, base, "--fail-on-inconclusive").status, 0);
  EXPECT_EQ(Gate(world, base, diff, "--launch-spread 2%").status, 1);
}

TEST(Gate, NeedsADirectionWhichUsersMayState) {
  const World world;
  const std::string base = R"([{"name": "a", "unit": "widgets", "value": 2}])";
  const std::string diff = R"([{"name": "a", "unit": "widgets", "value": 714}])";
  const Outcome gate = Gate(world, base, diff);
  EXPECT_EQ(gate.status, 2);
  EXPECT_THAT(gate.out, HasSubstr("--lower-is-better"));
  EXPECT_EQ(Gate(world, base, diff, "--lower-is-better value").status, 1);
  EXPECT_EQ(Gate(world, base, diff, "--higher-is-better 'v*'").status, 0);
  EXPECT_THAT(Gate(world, base, diff, "--lower-is-better valeu").err,
              HasSubstr("no metric matches"));
  world.Shell(
      "(echo benchmark,revision,metric,value; for n in $(seq 30); do echo a,$n,hits,$((n > 15 ? "
      "200 : 100)); done) >h.csv");
  EXPECT_EQ(world.Data("detect h.csv --higher-is-better hits").Row({{"revision", "16"}})["ratio"],
            2);
}

TEST(Gate, SaysAboveTheTableHowTheSidesDiffer) {
  const World world;
  const Outcome gate =
      Gate(world, "cpu: P1\nBenchmarkA 9 100 ns/op\n", "cpu: P2\nBenchmarkA 9 900 ns/op\n");
  EXPECT_THAT(
      gate.out,
      ContainsRegex("processor P1 against P2.*BenchmarkA +Unknown +0.11.*1 inconclusive slowdown"));
  EXPECT_EQ(gate.status, 0);
}

TEST(Gate, JudgesOneLaunchByItsHistoryInAFileOrALab) {
  World world;
  std::string entries;
  for (int commit = 0; commit < 20; ++commit) {
    absl::StrAppend(
        &entries, commit == 0 ? "" : ",", R"({"commit": {"id": "c)", commit, R"("}, "date": )",
        1'700'000'000'000 + commit, R"(, "tool": "customSmallerIsBetter", "benches": [)",
        R"({"name": "steady", "unit": "ms", "value": )", commit == 19 ? 115 : 100 + commit % 2,
        R"(}, {"name": "wild", "unit": "ms", "value": )", commit % 2 == 0 ? 100 : 160, "}]}");
  }
  world.Write("data.js", R"(window.BENCHMARK_DATA = {"entries": {"Suite": [)" + entries + "]}}");
  const auto expect_judged = [](const Outcome& matrix) {
    EXPECT_EQ(matrix.Row({{"benchmark", "steady"}, {"spread_source", "history"}})["verdict"],
              "Slower");
    EXPECT_EQ(matrix.Row({{"benchmark", "wild"}})["inconclusive"], true);
  };
  expect_judged(Gate(world, "benchmark,value\nsteady,100\nwild,100\n",
                     "benchmark,value\nsteady,115\nwild,160\n", "--history data.js --format json"));
  world.Up("--no-agent");
  world.Data("import --project p --history data.js");
  expect_judged(world.Data("matrix --project p --base c18 --diff c19"));
}

TEST(Gate, ReadsAnyScriptByAPatternAndTakesTheProjectsDirections) {
  World world;
  const std::string pattern = R"('(?P<benchmark>\w+) made (?P<value>\d+) (?P<metric>\w+)')";
  world.Commit({{"count", "100"},
                {"perflab.toml",
                 ProjectWith("run = 'echo sort made $(cat count) swaps'\npattern = " + pattern +
                             "\n[alerts]\nlower_is_better = ['swaps']")}});
  world.Commit({{"count", "200"}});
  world.Up();
  const Outcome gate =
      world.Perflab("run --base HEAD~1 --diff HEAD --fail-on-regression --format json");
  EXPECT_EQ(gate.status, 1) << gate.err;
  EXPECT_EQ(gate.Row({{"benchmark", "sort"}, {"metric", "swaps"}})["verdict"], "Slower");
  EXPECT_EQ(world.Perflab("matrix --run 1 --fail-on-regression").status, 1);
  EXPECT_EQ(world.Perflab("run --revision HEAD --rounds 1 --fail-on-regression").status, 2);

  world.Write("log.txt", "sort made 7 swaps\n");
  EXPECT_EQ(world.Data("show log.txt --pattern " + pattern).Rows()[0]["median"], 7);
  EXPECT_EQ(world.Data("import --project q --machine m --revision v1 log.txt --pattern " + pattern)
                .Rows()[0]["format"],
            "pattern");
}

TEST(Init, KnowsMakeNodeAndMaven) {
  const World world;
  struct Project {
    std::string file;
    std::string text;
    std::string run;
  };
  int count = 0;
  for (const auto& [file, text, run] : std::vector<Project>{
           {"Makefile", "all:\n\tcc a.c\n.PHONY: bench\nbench: all\n\t./a.out\n",
            "make --silent bench"},
           {"Makefile", "bench: bench.c\n\t$(CC) -o $@ $<\n", "./bench"},
           {"package.json", R"({"scripts": {"bench": "node b.js"}})", "npm run --silent bench"},
           {"package.json", R"({"devDependencies": {"vitest": "^3.2.0"}})",
            "npx vitest bench --run --outputJson {output}"},
           {"package.json", "{broken", "./benchmark"},
           {"pom.xml", "<finalName>b</finalName> maven-shade-plugin jmh-core",
            "java -jar target/b.jar -rf json"}}) {
    const std::string folder = absl::StrCat("p", ++count);
    world.Write(absl::StrCat(folder, "/", file), text);
    EXPECT_THAT(world.Shell(absl::StrCat("cd ", folder, "; perflab init; cat perflab.toml")),
                HasSubstr("\nrun = \"" + run));
  }
  world.Commit({{"Makefile", "all:\n.PHONY: bench\nbench:\n\techo BenchmarkA 9 100 ns/op\n"}});
  world.Shell("perflab init");
  EXPECT_EQ(world.Data("run --local --revision HEAD --rounds 1")
                .Row({{"benchmark", "BenchmarkA"}})["diff"],
            100);
}

}  // namespace
}  // namespace perflab::test
