#include "formats/harnesses/harness.h"

#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

using Names = std::vector<std::string>;
using ::testing::Pair;

const Harness& HarnessOf(absl::string_view format, absl::string_view command) {
  const Harness* harness = FindHarness("", command);
  if (harness == nullptr || harness->format != format)
    throw std::runtime_error(absl::StrCat("not recognised: ", command));
  return *harness;
}

TEST(Harness, IsNullWhereListingOrNarrowingCannotWork) {
  EXPECT_EQ(FindHarness("", "./bench {output}"), nullptr);
  for (const char* format : {"csv", "hyperfine", "pyperf", "asv", "command"})
    EXPECT_EQ(FindHarness(format, "run"), nullptr);
  EXPECT_EQ(FindHarness("benchmarkdotnet", "dotnet run -- --filter '*'"), nullptr);
  EXPECT_EQ(FindHarness("criterion", "cargo bench --bench text -- --noplot join"), nullptr);
  EXPECT_EQ(FindHarness("go", "go test -bench \"$PATTERN\""), nullptr);
  EXPECT_EQ(FindHarness("catch2", "./tests a,b -r xml"), nullptr);
}

TEST(Harness, GoogleBenchmarkUsesTheEnvironmentUnlessAFlagWouldWin) {
  const Harness& harness = HarnessOf("google-benchmark", "./b --benchmark_out={output}");
  EXPECT_THAT(harness.list("./run.sh").environment,
              ElementsAre(Pair("BENCHMARK_LIST_TESTS", "true")));
  const Names names =
      harness.parse_list("T<int*, char[3]>\r\nG/min_time:0.010\n\nG/min_time:0.010\n");
  const std::string filter = R"(^(T<int\*, char\[3]>|G/min_time:0\.010)$)";
  EXPECT_THAT(harness.select("./run.sh", names).environment,
              ElementsAre(Pair("BENCHMARK_FILTER", filter)));
  EXPECT_THAT(harness.select("./run.sh", names).arguments, IsEmpty());
  EXPECT_THAT(harness.select("./b --benchmark_filter=T", names).arguments,
              ElementsAre("--benchmark_filter=" + filter));
  EXPECT_TRUE(harness.produces("G", "G #2"));
  EXPECT_FALSE(harness.produces("G/1", "G/10"));
  EXPECT_THAT(harness.parse_list("Benchmark   Time   CPU   Iterations\nG  1 ns  1 ns  9\n"),
              IsEmpty());
}

TEST(Harness, GoogleBenchmarkMayListInEachOfItsFormats) {
  const Harness& harness = HarnessOf("google-benchmark", "./b --benchmark_format=json");
  for (const char* list :
       {"name\nF<a, b>/\"c\"\n", "ready\r\nname\r\n\"name\"\r\n\"F<a, b>/\"\"c\"\"\"\r\n",
        R"(ready
{
  "benchmarks": [
    {
      "name": "name"
    },
    {
      "name": "F<a, b>/\"c\""
    }
  ]
}
done)"}) {
    EXPECT_THAT(harness.parse_list(list), ElementsAre("name", R"(F<a, b>/"c")")) << list;
  }
  for (const char* results : {"name,iterations,real_time\n\"F\",1,2\n",
                              "{\n  \"context\": {},\n  \"benchmarks\": [{\"name\": \"F\"}]\n}"})
    EXPECT_THAT(harness.parse_list(results), IsEmpty()) << results;
}

TEST(Harness, GoPutsAPanicDownToTheBenchmarkInItsStack) {
  const Harness& harness = HarnessOf("go", "go test -bench . ./...");
  EXPECT_THAT(harness.outcomes_in_log(
                  "FAIL\tx.io/b [build failed]\npanic: oh no\n\ngoroutine 7 [running]:\n"
                  "x.io/a%2ev2_test.BenchmarkSort.func1(0xc0)\n\t/a/a_test.go:8 +0x3b\n\n"
                  "goroutine 1 [chan receive]:\nx.io/a.BenchmarkOther(0xc0)\n",
                  {}),
              ElementsAre(LoggedOutcome{"", Outcome::kFailed, "FAIL x.io/b [build failed]"},
                          LoggedOutcome{"x.io/a.v2.BenchmarkSort", Outcome::kFailed, "panic: oh no",
                                        true}));
}

TEST(Harness, CriterionPutsAPanicDownToTheUnfinishedBenchmark) {
  const Harness& harness = HarnessOf("criterion", "CRITERION_HOME={output} cargo bench");
  const std::string started = "Benchmarking a: b\nBenchmarking a: b: Warming up for 1 s\n";
  const std::string ended = "Benchmarking a: b: Analyzing\n";
  const std::string panic = "thread 'main' (41) panicked at b.rs:4:2:\noh no\n";
  const std::string cause = "panicked at b.rs:4:2: oh no";
  EXPECT_THAT(harness.outcomes_in_log(started + panic, {}),
              ElementsAre(LoggedOutcome{"a: b", Outcome::kFailed, cause, true}));
  EXPECT_THAT(harness.outcomes_in_log(started + ended + panic, {}),
              ElementsAre(LoggedOutcome{"", Outcome::kFailed, cause, true}));
  EXPECT_THAT(harness.outcomes_in_log(started + panic + ended, {}), IsEmpty()) << "it was caught";
}

TEST(Harness, JmhTellsOfAForkThatDied) {
  const Harness& harness = HarnessOf("jmh", "java -jar b.jar -rff {output}");
  EXPECT_THAT(
      harness.outcomes_in_log("# Benchmark: a.B.c\n# Parameters: (m = 1, n = 2)\n\n# Fork: 1 of 1\n"
                              "Iteration   1: <forked VM failed with exit code 134>\n",
                              {}),
      ElementsAre(LoggedOutcome{"a.B.c(m=1, n=2)", Outcome::kFailed,
                                "forked VM failed with exit code 134"}));
}

TEST(Harness, JmhDoesNotListNamesThatJavaCouldNotPrint) {
  EXPECT_THAT(HarnessOf("jmh", "java -jar b.jar -rff {output}")
                  .parse_list("Benchmarks: \na.B.c\na.B.gr??e\n"),
              IsEmpty());
}

TEST(Harness, GoKeepsTheUsersPatternForSubBenchmarks) {
  const std::string command = "go test -run=^$ -bench 'Sort/small' ./... > {output}";
  const Harness& harness = HarnessOf("go", command);
  EXPECT_THAT(harness.list(command).arguments, ElementsAre("-test.list=Sort"));
  const Names names = harness.parse_list(
      "TestSort\nBenchmarkSort\nok  \tx.io/a\t0.1s\n?   \tx.io/b\t[no test files]\n"
      "BenchmarkSort\nok  \tx.io/c\t(cached)\n");
  EXPECT_THAT(names, ElementsAre("x.io/a.BenchmarkSort", "x.io/c.BenchmarkSort"));
  EXPECT_THAT(harness.select(command, names).arguments,
              ElementsAre("-test.bench=^(BenchmarkSort)$/small", "-test.v"));
}

TEST(Harness, GoTiesResultsToTheirPackageAndFunction) {
  const Harness& harness = HarnessOf("go", "./a.test -test.bench .");
  EXPECT_TRUE(harness.produces("x.io/a.BenchmarkSort", "x.io/a.BenchmarkSort/small-8"));
  EXPECT_TRUE(harness.produces("BenchmarkSort", "x.io/a.BenchmarkSort-8"));
  EXPECT_FALSE(harness.produces("x.io/a.BenchmarkSort", "x.io/a.BenchmarkSort2-8"));
  EXPECT_FALSE(harness.produces("x.io/a.BenchmarkSort", "x.io/c.BenchmarkSort-8"));
  for (const char* glob : {"*sort*", "x.io/a.BenchmarkSort-8", "*Sort/small*", "*/small-8", "*n=2*",
                           "x.io/a.*small*"}) {
    EXPECT_TRUE(harness.matches_glob(glob, "x.io/a.BenchmarkSort")) << glob;
  }
  EXPECT_FALSE(harness.matches_glob("*Hash*", "x.io/a.BenchmarkSort"));
  EXPECT_FALSE(harness.matches_glob("x.io/c.*", "x.io/a.BenchmarkSort"));
}

TEST(Harness, PytestNarrowsTheUsersExpressions) {
  const std::string command = "python -m pytest -k 'not slow' --benchmark-json={output}";
  const Harness& harness = HarnessOf("pytest-benchmark", command);
  EXPECT_EQ(harness.list(command).arguments.back(), "not skip");
  EXPECT_EQ(harness.list(command + " -m fast").arguments.back(), "(fast) and (not skip)");
  const Names names = harness.parse_list(
      "t/test_a.py::C::test_p[1 or 'b']\n\n== warnings ==\nt/test_a.py::test_w\n");
  EXPECT_THAT(harness.select(command, names).arguments,
              ElementsAre("-k", "(not slow) and ((test_a.py and C and test_p[1 and b and ]))",
                          "--verbosity=1", "--maxfail=0", "--benchmark-only"));
}

TEST(Harness, JmhExcludesAllButTheSelected) {
  const Harness& harness = HarnessOf("jmh", "java -jar b.jar Text -rf json -rff {output}");
  const Names names = harness.parse_list("b.jar\nBenchmarks: \napp.Text.join\n");
  EXPECT_THAT(harness.select("", names).arguments,
              ElementsAre("-e", R"(^(?!^(app\.Text\.join)$).*)"));
  EXPECT_TRUE(harness.matches_glob("app.Text.join(n=2)", "app.Text.join"));
  EXPECT_TRUE(harness.produces("app.Text.join", "app.Text.join(n=2): avgt"));
  EXPECT_FALSE(harness.produces("app.Text.join", "app.Text.joinAll"));
}

TEST(Harness, BenchmarkDotNetSelectsMethodsWithAnyParametersAndJobs) {
  const Harness& harness =
      HarnessOf("benchmarkdotnet", "dotnet run -f net8.0 -- --exporters json --artifacts {output}");
  const Names names =
      harness.parse_list("Building...\na.cs(1,2): warning CS1: x.y\nApp.Map<A, B>.Add\n");
  EXPECT_THAT(harness.select("", names).arguments,
              ElementsAre("--filter", "App.Map<A, B>.Add", "App.Map<A, B>.Add(*"));
  EXPECT_TRUE(harness.produces("App.Text.Join", "App.Text.Join(N: 2): Mono"));
  EXPECT_TRUE(harness.produces("App.Outer.Inner.Join", "App.Outer+Inner.Join"));
  EXPECT_FALSE(harness.produces("App.Text.Join", "App.Path.Join"));
}

TEST(Harness, CriterionPassesItsArgumentsThroughCargo) {
  const std::string command = "CRITERION_HOME={output} cargo bench --bench text";
  const Harness& harness = HarnessOf("criterion", command);
  EXPECT_THAT(harness.list(command).arguments, ElementsAre("--", "--list"));
  const Names names = harness.parse_list("a::b: test\nfib 20: benchmark\nsort(a): bench\n");
  EXPECT_THAT(harness.select(command + " -- --noplot", names).arguments,
              ElementsAre(R"(^(fib 20|sort\(a\))$)"));
}

TEST(Harness, Catch2ListsOnlyIfEveryTestCaseIsTaggedAsABenchmark) {
  const Harness& harness = HarnessOf("catch2", "./tests [!benchmark] -r xml -o {output}");
  const std::string start =
      "<MatchingTests><TestCase><Name>A, &lt;b&gt;</Name><Tags>[!benchmark]</Tags></TestCase>";
  const Names names = harness.parse_list(start + "</MatchingTests>");
  EXPECT_THAT(harness.select("", names).arguments,
              ElementsAre(R"(~[perflab]"A\, <b>")", "--allow-running-no-tests"));
  EXPECT_TRUE(harness.produces("A, <b>", "A, <b>/sort"));
  EXPECT_THAT(
      harness.parse_list(start + "<TestCase><Name>unit</Name><Tags/></TestCase></MatchingTests>"),
      IsEmpty());
}

}  // namespace
}  // namespace perflab::formats
