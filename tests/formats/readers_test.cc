#include "absl/strings/str_replace.h"
#include "formats/core/platform_names.h"
#include "formats/core/units.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

TEST(GoogleBenchmark, RepetitionsAreOneLaunchWithTheirCounters) {
  const ResultSet reading = ReadText(Example("google-benchmark.json"));
  EXPECT_EQ(Get(reading, "BM_Sort/8").launches, (Launches{{1250500, 1260500}}));
  EXPECT_EQ(Get(reading, "BM_Sort/8", kCpuTime).launches, (Launches{{1240250, 1250250}}));
  EXPECT_EQ(Get(reading, "BM_Sort/8", "bytes_per_second").direction, Direction::kHigherIsBetter);
  EXPECT_EQ(Get(reading, "BM_Sort/8", "misses").direction, Direction::kUnknown);
  EXPECT_EQ(reading.files[0].results.facts, (Facts{.host = "rig", .cores = 4}));
}

TEST(GoogleBenchmark, AggregatesAloneGiveASummary) {
  const ResultSet reading = ReadText(Example("google-benchmark.json"));
  EXPECT_EQ(Get(reading, "BM_Hash").summary, (Summary{.centre = 7, .mean = 7}));
  EXPECT_EQ(Get(reading, "BM_Old").summary, (Summary{.centre = 7, .mean = 7, .stddev = 1}));
}

TEST(GoogleBenchmark, GathersInterleavedRepetitionsAndKeepsNamesakesApart) {
  const ResultSet reading = ReadText(R"({"benchmarks": [
      {"name": "a_mean", "family_index": 0, "real_time": 1, "time": 9, "max_bytes_used": 64},
      {"name": "a_mean", "family_index": 1, "real_time": 5},
      {"name": "a_mean", "family_index": 0, "real_time": 2}]})");
  EXPECT_EQ(Get(reading, "a_mean").launches, (Launches{{1, 2}}));
  EXPECT_EQ(Get(reading, "a_mean", kPeakMemory).unit, "B");
  EXPECT_EQ(Get(reading, "a_mean #2").launches, (Launches{{5}}));
  EXPECT_THAT(reading.warnings,
              ElementsAre(StartsWith("in:3: another benchmark is called \"a_mean\"")));
}

TEST(BenchmarkDotNet, ReadsLaunchesMemoryAndMachine) {
  const ResultSet reading = ReadText(Example("benchmarkdotnet.json"));
  const std::string name = "App.Text.Join(N: 2): Runtime=.NET 8.0";
  EXPECT_EQ(Get(reading, name).launches, (Launches{{10.5}, {12.5}}));
  EXPECT_EQ(Get(reading, name, kAllocated).summary->centre, 24);
  EXPECT_EQ(Get(reading, name, kGen0).summary->centre, 1.5);
  EXPECT_EQ(reading.files[0].results.facts, (Facts{"", "windows", "Windows 11", "x64", "Chip", 8}));
}

TEST(BenchmarkDotNetCsv, ReadsParametersJobsAndUnits) {
  const ResultSet reading = ReadText(Example("benchmarkdotnet.csv"));
  const std::string name = "Join(N: 2): Runtime=.NET 8.0";
  EXPECT_THAT(NamesOf(reading), ElementsAre(name, "Join(N: 2): Runtime=.NET 9.0", "Split"));
  EXPECT_EQ(Get(reading, name).summary,
            (Summary{.centre = 1250500, .mean = 1250500, .error = 3210, .stddev = 2850}));
  EXPECT_EQ(Get(reading, name, kAllocated).summary->centre, 1536);
  EXPECT_EQ(Get(reading, name, kGen0).summary->centre, 0.0029);
  EXPECT_EQ(Get(reading, "Join(N: 2): Runtime=.NET 9.0", kAllocated).summary->centre, 0);
}

TEST(BenchmarkDotNetCsv, TakesUnitsFromTheHeaderAndDecimalCommasFromAnyColumn) {
  EXPECT_EQ(Get(ReadText("Method;Mean [ms];Error [ms]\nA;5,250;0,1031\n"), "A").summary->centre,
            5.25e6);
  EXPECT_EQ(Get(ReadText("Method;Mean;Error\nA;5,250 ns;12 ns\n"), "A").summary->centre, 5250);
  EXPECT_THAT(ErrorOf(TryText("Method,Mean,Error\nA,5,1\n")),
              HasSubstr("in:2: the Mean \"5\" has no fitting unit"));
}

TEST(BenchmarkDotNetCsv, ParameterMayShareItsNameWithAnotherColumn) {
  const ResultSet reading = ReadText(
      "Method,Job,Warmup Count,Type,Method,Max,Mean,Max\nSend,Dry,1,json,GET,9,2 ns,3 ns\n");
  EXPECT_EQ(Get(reading, "Send(Type: json, Method: GET, Max: 9)").summary,
            (Summary{.centre = 2, .mean = 2, .max = 3}));
}

TEST(BenchmarkDotNetCsv, EmptyCountOfCollectionsIsNotZero) {
  EXPECT_THAT(MeasurementsOf(ReadText("Method,Mean,Error,Gen 0,Allocated\nA,2 ns,1 ns,,8 B\n")),
              AllOf(::testing::SizeIs(4), ::testing::Each(::testing::Field(
                                              &Measurement::metric, ::testing::Ne("gen0")))));
}

TEST(Jmh, ForksAreLaunchesAndHistogramsExpand) {
  const ResultSet reading = ReadText(Example("jmh.json"));
  EXPECT_EQ(Get(reading, "app.Text.join(n=2)", kThroughput).launches,
            (Launches{{1250.5, 1260.5}, {1240.5}}));
  EXPECT_EQ(Get(reading, "app.Text.join(n=2)").launches, (Launches{{1500, 1500, 1500, 2500}}));
  EXPECT_EQ(Get(reading, "app.Text.join(n=2)", kAllocated).launches, (Launches{{24, 24}, {24}}));
}

TEST(Jmh, TwoTimedModesStayApart) {
  const ResultSet reading =
      ReadText(absl::StrReplaceAll(Example("jmh.json"), {{"thrpt", "avgt"}, {"ops/ms", "ms/op"}}));
  EXPECT_THAT(NamesOf(reading),
              ElementsAre("app.Text.join(n=2): avgt", "app.Text.join(n=2): sample"));
}

TEST(Go, ReadsResultsAmidChatter) {
  const ResultSet reading = ReadText("[1/2] Building\n" + Example("go.txt"));
  const std::string name = "example.com/app.BenchmarkJoin/n=2-8";
  EXPECT_EQ(Get(reading, name).launches, (Launches{{1250.5}}));
  EXPECT_EQ(Get(reading, name, kAllocated).launches, (Launches{{24}}));
  EXPECT_EQ(Get(reading, name, kAllocations).unit, "allocs/op");
  EXPECT_EQ(Get(reading, name, "hits/op").direction, Direction::kHigherIsBetter);
  EXPECT_EQ(Get(reading, "example.com/app.BenchmarkLoud-8").launches, (Launches{{75}}));
  EXPECT_EQ(Get(reading, "example.com/app.BenchmarkSplit-8").outcome, Outcome::kFailed);
  EXPECT_THAT(reading.warnings, IsEmpty());
}

TEST(Go, CustomMetricCannotPassForTheTime) {
  const ResultSet reading = ReadText("BenchmarkA 1 2 ns/op 9 time\n");
  EXPECT_EQ(Get(reading, "BenchmarkA").launches, (Launches{{2}}));
  EXPECT_EQ(Get(reading, "BenchmarkA", "time_counter").launches, (Launches{{9}}));
}

TEST(Go, EachProcessIsALaunch) {
  const ResultSet reading = ReadText(
      "BenchmarkA 1 1 ns/op\nBenchmarkA 1 2 ns/op\nPASS\n\x1b[32mBenchmarkA\x1b[0m 1 3 ns/op\n");
  EXPECT_EQ(Get(reading, "BenchmarkA").launches, (Launches{{1, 2}, {3}}));
}

TEST(Go, FailureBeforeTheHeaderGetsItsPackage) {
  const ResultSet reading = ReadText(
      "--- FAIL: BenchmarkA/x\n--- FAIL: BenchmarkA\nFAIL\nFAIL\tm/a\t0.1s\n"
      "--- FAIL: BenchmarkB\ngoos: linux\npkg: m/b\nBenchmarkC-2 \tpanic: oh\nFAIL\tm/b\t0.1s\n");
  EXPECT_THAT(NamesOf(reading),
              ElementsAre("m/a.BenchmarkA/x", "m/b.BenchmarkB", "m/b.BenchmarkC-2"));
  EXPECT_EQ(Get(reading, "m/b.BenchmarkC-2").message, "panic: oh");
}

TEST(Go, GivesTheLastLoggedLineAsTheReason) {
  const ResultSet reading = ReadText(
      "BenchmarkZ 1 1 ns/op\n--- BENCH: BenchmarkZ\n    a_test.go:2: fine\n"
      "--- FAIL: BenchmarkA\n    a_test.go:3: hello\n    a_test.go:4: bad\n"
      "BenchmarkB\nBenchmarkB/x\n    a_test.go:5: no GPU\n--- SKIP: BenchmarkB/x\n"
      "--- FAIL: BenchmarkB\nFAIL\n");
  EXPECT_EQ(Get(reading, "BenchmarkA").message, "a_test.go:4: bad");
  EXPECT_EQ(Get(reading, "BenchmarkB/x").message, "a_test.go:5: no GPU");
  EXPECT_EQ(Get(reading, "BenchmarkB").outcome, Outcome::kFailed);
}

TEST(Go, NoIterationsAreASkipOnlyIfTheProcessLivesOn) {
  const std::string stopped = "goos: linux\nBenchmarkA 0 NaN ns/op\n";
  EXPECT_EQ(Get(ReadText(stopped + "PASS\n"), "BenchmarkA").outcome, Outcome::kSkipped);
  for (const char* end : {"", "panic: oh\nFAIL\n", "exit status 2\nFAIL\tm 0.1s\nFAIL\n"})
    EXPECT_EQ(ReadText(stopped + end).files[0].results.measurements.at(0).outcome, Outcome::kFailed)
        << end;
}

TEST(Go, WarnsOfOutputThatMayBeIncomplete) {
  EXPECT_THAT(ReadText("goos: linux\nBenchmarkA 1 1 ns/op\n").warnings,
              ElementsAre(HasSubstr("may be cut off")));
  EXPECT_THAT(ReadText("FAIL\tm/a [build failed]\nBenchmarkA 1 1 ns/op\n").warnings,
              ElementsAre(StartsWith("in:1: the package \"m/a\" failed")));
}

TEST(Hyperfine, EachRunIsALaunchAndABadExitFails) {
  const ResultSet reading = ReadText(Example("hyperfine.json"));
  EXPECT_EQ(Get(reading, "sort big.txt").launches, (Launches{{125e6}, {375e6}}));
  EXPECT_EQ(Get(reading, "grep none big.txt").message, "exit status 1");
}

TEST(PytestBenchmark, ReadsDataOrElseStatistics) {
  const ResultSet reading = ReadText(Example("pytest-benchmark.json"));
  EXPECT_EQ(Get(reading, "test_text.py::test_join[\u00e9]").launches, (Launches{{1e6, 2e6, 4e6}}));
  EXPECT_EQ(Get(reading, "test_text.py::test_split").summary,
            (Summary{2e6, 3e6, 2e6, std::nullopt, 1e6, 1e6, 4e6}));
  EXPECT_EQ(reading.files[0].results.facts,
            (Facts{"rig", "macos", "Darwin 23.6.0", "arm64", "Chip", 8}));
}

TEST(Pyperf, RunsAreLaunchesWithoutWarmUp) {
  const ResultSet reading = ReadText(Example("pyperf.json"));
  EXPECT_EQ(Get(reading, "join").launches, (Launches{{25e7, 5e8}, {75e7}}));
  EXPECT_EQ(Get(reading, "heap", kPeakMemory).launches, (Launches{{4096}}));
  EXPECT_EQ(reading.files[0].results.facts.arch, "x86");
}

TEST(Criterion, DividesBatchesByTheirIterations) {
  EXPECT_EQ(Get(ReadText(Example("criterion.jsonl")), "text/join").launches,
            (Launches{{15.05, 16.025}}));
}

TEST(Catch2, ReadsMeanAndFailure) {
  const ResultSet reading = ReadText(Example("catch2.xml"));
  EXPECT_EQ(Get(reading, "join & split").summary,
            (Summary{.centre = 1250.5, .mean = 1250.5, .error = 50, .stddev = 20}));
  EXPECT_EQ(Get(reading, "throws").message, "no memory");
}

TEST(Catch2, QualifiesNamesThatMayClash) {
  const std::string xml = Example("catch2.xml");
  EXPECT_THAT(NamesOf(ReadText(absl::StrReplaceAll(xml, {{"join &amp; split", "throws"}}))),
              ElementsAre("Text/short/throws", "Text/throws"));
  EXPECT_THAT(NamesOf(ReadText(absl::StrReplaceAll(xml, {{"[!benchmark]", "~[perflab]"}}))),
              ElementsAre("Text/short/join & split", "Text/throws"));
}

TEST(Asv, ReadsSamplesAndUnitsByPrefix) {
  const ResultSet reading = ReadText(Example("asv.json"));
  EXPECT_EQ(Get(reading, "text.time_join(1, 'a')").launches, (Launches{{125e6, 375e6}}));
  EXPECT_EQ(Get(reading, "text.peakmem_join", kPeakMemory).summary->centre, 4096);
}

TEST(GithubActionBenchmark, OnlyTheUnitGivesADirection) {
  const ResultSet reading = ReadText(R"([{"name": "a", "unit": "ms", "value": 2},
      {"name": "b", "unit": "req/s", "value": 70}, {"name": "c", "unit": "Percent", "value": 5}])");
  EXPECT_EQ(Get(reading, "a").launches, (Launches{{2e6}}));
  EXPECT_EQ(Get(reading, "b", kThroughput).direction, Direction::kHigherIsBetter);
  EXPECT_EQ(Get(reading, "c", "value").direction, Direction::kUnknown);
}

TEST(Units, BringTimesAndSizesToOneUnit) {
  for (const char* written : {"us", "\u00b5s", "\u03bcs/op", " US ", "microseconds"}) {
    EXPECT_EQ(NormaliseUnit(written).name, "ns") << written;
    EXPECT_EQ(NormaliseUnit(written).scale, 1e3) << written;
  }
  EXPECT_EQ(NormaliseUnit("kB").scale, 1000);
  EXPECT_EQ(NormaliseUnit("KiB").scale, 1024);
  EXPECT_EQ(NormaliseUnit("MB/s").name, "MB/s");
  EXPECT_EQ(NormaliseUnit("Frames per second").direction, Direction::kHigherIsBetter);
  EXPECT_EQ(NormaliseUnit("ms/s").direction, Direction::kLowerIsBetter);
}

TEST(PlatformNames, HaveOneSpelling) {
  EXPECT_EQ(NormaliseArch("AMD64"), "x64");
  EXPECT_EQ(NormaliseArch("aarch64"), "arm64");
  EXPECT_EQ(NormaliseArch("RISCV64"), "riscv64");
  EXPECT_EQ(NormaliseOs("Ubuntu 22.04"), "linux");
  EXPECT_EQ(NormaliseOs("Microsoft Windows NT"), "windows");
  EXPECT_EQ(NormaliseOs("win32"), "windows");
  EXPECT_EQ(NormaliseOs("Darwin"), "macos");
  EXPECT_EQ(NormaliseOs("FreeBSD 14"), "freebsd");
  EXPECT_EQ(NormaliseOs(""), "");
}

}  // namespace
}  // namespace perflab::formats
