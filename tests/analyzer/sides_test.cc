// What is paired across sides, and what makes them unlike.
#include "analyzer/matrix/benchmark_aliases.h"
#include "formats/core/platform_names.h"
#include "tests/analyzer/matrix_inputs.h"

namespace perflab::test {
namespace {

using Names = std::vector<absl::string_view>;

size_t PairsAmong(absl::string_view base_format, const Names& base, absl::string_view diff_format,
                  const Names& diff) {
  std::vector<std::vector<analyzer::ReportedName>> sides(2);
  for (const absl::string_view name : base) sides[0].push_back({name, base_format, 8});
  for (const absl::string_view name : diff) sides[1].push_back({name, diff_format, 4});
  return analyzer::FindBenchmarkAliases(sides).size();
}

size_t PairsAmong(absl::string_view format, const Names& base, const Names& diff) {
  return PairsAmong(format, base, format, diff);
}

TEST(BenchmarkAliases, AreFoundWhateverANamePickedUp) {
  EXPECT_EQ(PairsAmong("go", {"x.BenchmarkA-8", "x.BenchmarkB/n-16-8"},
                       {"x.BenchmarkA-4", "x.BenchmarkB/n-16-4"}),
            2);
  EXPECT_EQ(PairsAmong("go", {"BenchmarkB/n-16"}, {"BenchmarkB/n-16-4"}), 1);
  EXPECT_EQ(PairsAmong("go", {"x.io/a.BenchmarkA-8"}, {"BenchmarkA"}), 1);
  EXPECT_EQ(PairsAmong("google-benchmark", {"A/8/min_time:0.500", "B/threads:8"},
                       {"A/8/repeats:3", "B/threads:4"}),
            2);
  EXPECT_EQ(PairsAmong("hyperfine", {"/tmp/a1/app -n 2", "curl localhost:801"},
                       {R"(C:\b2\app.exe -n 2)", "curl localhost:902"}),
            2);
  EXPECT_EQ(PairsAmong("asv", {"t(<A at 0x7f00aa01>)"}, {"t(<A at 0x7f00bb02>)"}), 1);
  EXPECT_EQ(PairsAmong("pytest-benchmark", {"a[/tmp/pytest-of-u/pytest-3/f]", "b[/tmp/tmp.Ab12Cd]"},
                       {"a[/tmp/pytest-of-v/pytest-4/f]", "b[/tmp/tmp.Zz99Yy]"}),
            2);
  EXPECT_EQ(PairsAmong("androidx", {"a.B.EMULATOR_UNLOCKED_c"}, {"a.B.c"}), 1);
  EXPECT_EQ(PairsAmong("pytest-benchmark", {"tests/t.py::a[x/y]"}, {"t.py::a[x/y]"}), 1);
  EXPECT_EQ(PairsAmong("jmh", {"com.ex.B.m(n=1.5)"}, "jmh-text", {"c.e.B.m(n=1.5)"}), 1);
  EXPECT_EQ(
      PairsAmong("benchmarkdotnet", {"A.B.M(S: \"x\")"}, "benchmarkdotnet-markdown", {"M(S: x)"}),
      1);
}

TEST(BenchmarkAliases, KeepTheModeWhenJmhGainsAnother) {
  const std::vector<std::vector<analyzer::ReportedName>> sides = {
      {{"B.m", "jmh", 0, true, "avgt 1"}},
      {{"B.m: ss", "jmh", 0, true, "ss 1"}, {"B.m: avgt", "jmh", 0, true, "avgt 1"}}};
  EXPECT_THAT(analyzer::FindBenchmarkAliases(sides),
              testing::ElementsAre(testing::Pair("B.m: avgt", "B.m")));
}

TEST(BenchmarkAliases, AreNotGuessed) {
  EXPECT_EQ(PairsAmong("go", {"BenchmarkA-4", "BenchmarkA-8"}, {"BenchmarkA-2", "BenchmarkA-4"}),
            0);
  EXPECT_EQ(PairsAmong("go", {"BenchmarkA", "BenchmarkB/n-16"}, {"BenchmarkA", "BenchmarkB/n-32"}),
            0);
  EXPECT_EQ(PairsAmong("go", {"BenchmarkB/n-1024"}, {"BenchmarkB/n-2048"}), 0);
  EXPECT_EQ(PairsAmong("go", {"a.BenchmarkA-8"}, {"b.BenchmarkA-4"}), 0);
  EXPECT_EQ(PairsAmong("google-benchmark", {"A/8", "B/threads:2"}, {"A/4", "B/threads:3"}), 0);
  EXPECT_EQ(PairsAmong("csv", {"sort-8", "/a/users", "x.parse"}, {"sort-4", "/b/users", "parse"}),
            0);
  EXPECT_EQ(PairsAmong("benchmarkdotnet", {"A.M", "B.M"}, "benchmarkdotnet-csv", {"M"}), 0);
}

TEST(BenchmarkMetricMerger, MachinesWithOtherCoreCountsShareARowAndKeepTheirNames) {
  analyzer::FileResults files;
  for (const auto& [machine, side, name] :
       std::vector<std::array<std::string, 3>>{{"m1", "base", "BenchmarkA-8"},
                                               {"m1", "diff", "BenchmarkA-8"},
                                               {"m2", "base", "BenchmarkA-4"},
                                               {"m2", "diff", "BenchmarkA-2"}})
    files.Add(
        machine, side,
        {.format = "go", .measurements = {Launches(name, Around(side == "base" ? 100 : 200))}});
  const v1::Matrix matrix = files.Compare({"base", "diff"}, Options());
  ASSERT_EQ(matrix.rows_size(), 1);
  EXPECT_EQ(matrix.rows(0).scope(), "slower on both platforms");
  EXPECT_FALSE(matrix.rows(0).cells(0).has_own_subject());
  EXPECT_EQ(matrix.rows(0).cells(1).own_subject().benchmark(), "BenchmarkA-4");
  EXPECT_EQ(matrix.rows(0).cells(1).diff_benchmark(), "BenchmarkA-2");
  EXPECT_THAT(matrix.notes(0), testing::StartsWith("Paired \"BenchmarkA-8\" with"));
}

TEST(BenchmarkMetricMerger, TheBasesUnitStands) {
  const v1::Matrix matrix = CompareFiles({Launches("b", Around(120, 11), "rate", "req/min")},
                                         {Launches("b", Around(1, 11), "rate", "req/s")});
  ASSERT_EQ(matrix.rows_size(), 1);
  EXPECT_EQ(matrix.rows(0).subject().unit(), "req/min");
  EXPECT_DOUBLE_EQ(matrix.rows(0).cells(0).diff(), 60);
}

TEST(Directions, AreStatedElseTheHarnesssElseByName) {
  const auto verdict = [](const std::string& metric, const std::string& rules) {
    auto base = Launches("b", Around(100), metric, "");
    auto diff = Launches("b", Around(200), metric, "");
    base.direction = diff.direction = formats::Direction::kUnknown;
    return CellOfFiles(base, diff, rules).verdict();
  };
  EXPECT_EQ(verdict("p99-ns", ""), v1::VERDICT_SLOWER);
  const std::string rules =
      R"(rules { benchmarks: "*" lower_is_better: "*" higher_is_better: "hit*" })";
  EXPECT_EQ(verdict("hits", rules), v1::VERDICT_FASTER);
  EXPECT_EQ(verdict("items", rules), v1::VERDICT_SLOWER);
  EXPECT_EQ(verdict("items", R"(rules { benchmarks: "c" lower_is_better: "*" })"),
            v1::VERDICT_UNKNOWN);
}

v1::Matrix Between(const formats::Facts& base, const formats::Facts& diff,
                   const std::string& options = "", const std::string& diff_definition = "1") {
  analyzer::FileResults files;
  formats::Measurement first = Launches("b", Around(100));
  formats::Measurement second = Launches("b", Around(200));
  first.definition = "1";
  second.definition = diff_definition;
  files.Add("m", "base", {.facts = base, .measurements = {first}});
  files.Add("m", "diff", {.facts = diff, .measurements = {second}});
  return files.Compare({"base", "diff"}, Options(options));
}

TEST(Differences, AreNamedAboveTheTableAndVerdictsStand) {
  const v1::Matrix matrix =
      Between({.os_version = "Debian 12",
               .processor = "P1",
               .cores = 4,
               .runtime = "JDK 17",
               .harness = "JMH 1.36"},
              {.os_version = "Debian 13", .cores = 8, .runtime = "JDK 21", .harness = "JMH 1.37"});
  EXPECT_EQ(matrix.leading_notes(), 1);
  EXPECT_EQ(matrix.notes(0),
            "The sides differ: OS version Debian 12 against Debian 13; core count 4 against 8; "
            "runtime JDK 17 against JDK 21; harness version JMH 1.36 against JMH 1.37.");
  EXPECT_EQ(matrix.rows(0).cells(0).verdict(), v1::VERDICT_SLOWER);
}

TEST(Differences, AnotherProcessorArchitectureOrDefinitionLeavesOnlyARatio) {
  for (const v1::Matrix& matrix :
       {Between({.processor = "P1"}, {.processor = "P2"}),
        Between({.arch = "x64"}, {.arch = "arm64"}), Between({}, {}, "", "2")}) {
    const v1::Cell& cell = matrix.rows(0).cells(0);
    EXPECT_EQ(matrix.leading_notes(), 1);
    EXPECT_EQ(cell.verdict(), v1::VERDICT_UNKNOWN);
    EXPECT_TRUE(cell.inconclusive());
    EXPECT_NEAR(cell.ratio(), 0.5, 0.01);
  }
  EXPECT_EQ(Between({.processor = "P1"}, {.processor = "P2"}, "results_comparer: true")
                .rows(0)
                .cells(0)
                .verdict(),
            v1::VERDICT_SLOWER);
}

TEST(Differences, AProcessorIsItsModelHoweverThatIsSpelt) {
  using formats::ProcessorModel;
  EXPECT_EQ(ProcessorModel("Intel(R) Core(TM) i7-8700K CPU @ 3.70GHz"),
            ProcessorModel("Intel Core i7-8700K CPU 3.70GHz (Coffee Lake)"));
  EXPECT_EQ(ProcessorModel("AMD EPYC 7763 64-Core Processor"),
            ProcessorModel("AMD EPYC 7763 3.24GHz"));
  EXPECT_NE(ProcessorModel("Intel(R) Xeon(R) CPU @ 2.20GHz"),
            ProcessorModel("Intel(R) Xeon(R) CPU @ 2.80GHz"));
  EXPECT_NE(ProcessorModel("Apple M1"), ProcessorModel("Apple M1 Pro"));
  EXPECT_EQ(ProcessorModel("Unknown processor"), "");
}

}  // namespace
}  // namespace perflab::test
