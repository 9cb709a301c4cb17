// Faults that users met in other tools.
#include "absl/strings/str_replace.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

TEST(FieldReport, JobsThatShareAFullNameKeepTheirOwnRows) {
  const ResultSet reading = ReadText(Example("benchmarkdotnet.json"));
  EXPECT_THAT(NamesOf(reading),
              ElementsAre("App.Text.Join(N: 2): Runtime=.NET 8.0", "App.Text.Join(N: 2): Mono"));
  EXPECT_EQ(Get(reading, "App.Text.Join(N: 2): Mono").variant, "Mono");
}

TEST(FieldReport, OneFailedBenchmarkLeavesTheRest) {
  const ResultSet json =
      ReadText(R"({"Benchmarks": [{"FullName": "A", "Statistics": null, "Memory": null},
      {"FullName": "B", "Statistics": {"OriginalValues": [0]}}]})");
  EXPECT_EQ(Get(json, "A").outcome, Outcome::kFailed);
  EXPECT_EQ(Get(json, "B").launches, (Launches{{0}}));
  const ResultSet csv = ReadText("Method,Mean,Error\nA,NA,NA\nB,2 ns,NA\n");
  EXPECT_EQ(Get(csv, "A").outcome, Outcome::kFailed);
  EXPECT_EQ(Get(csv, "B").summary->centre, 2);
}

TEST(FieldReport, GoOutputSavedByPowerShellReadsTheSame) {
  const std::string text = Example("go.txt");
  EXPECT_EQ(MeasurementsOf(ReadText(Utf16(absl::StrReplaceAll(text, {{"\n", "\r\n"}})))),
            MeasurementsOf(ReadText(text)));
}

TEST(FieldReport, FileWithoutABenchmarkIsAnErrorThatNamesIt) {
  for (const char* text :
       {R"({"context": {}, "benchmarks": []})", R"({"results": []})", "[]", "benchmark,value\n",
        R"({"HostEnvironmentInfo": {}, "Benchmarks": []})", "Method,Job,Mean\n",
        R"({"commit_hash": "a", "results": {}})", "<Catch2TestRun/>", "PASS\nok  \tm\t0.1s\n"}) {
    EXPECT_THAT(ErrorOf(TryText(text)), StartsWith("in: no benchmark")) << text;
  }
}

TEST(FieldReport, BenchmarkOnOneSideOnlyLeavesTheOtherNamesAlone) {
  const std::string shared = "pkg: m/a\nBenchmarkA 1 1 ns/op\n";
  EXPECT_THAT(NamesOf(ReadText(shared)), ElementsAre("m/a.BenchmarkA"));
  EXPECT_THAT(NamesOf(ReadText(shared + "BenchmarkB 1 1 ns/op\n")),
              ElementsAre("m/a.BenchmarkA", "m/a.BenchmarkB"));
}

TEST(FieldReport, SkippedGoogleBenchmarkCaseIsListedWithoutItsZero) {
  EXPECT_EQ(Get(ReadText(Example("google-benchmark.json")), "BM_Gpu"),
            (Measurement{"BM_Gpu", "", "time", "ns", Direction::kLowerIsBetter, Outcome::kSkipped,
                         "no device"}));
}

TEST(FieldReport, JmhThroughputAndTimeHaveTheirOwnDirections) {
  const ResultSet reading = ReadText(Example("jmh.json"));
  EXPECT_EQ(Get(reading, "app.Text.join(n=2)", kThroughput).direction, Direction::kHigherIsBetter);
  EXPECT_EQ(Get(reading, "app.Text.join(n=2)").direction, Direction::kLowerIsBetter);
}

TEST(FieldReport, NamesakesInTwoGoPackagesAreTwoBenchmarks) {
  const ResultSet reading =
      ReadText("pkg: m/a\nBenchmarkA 1 1 ns/op\npkg: m/b\nBenchmarkA 1 2 ns/op\n");
  EXPECT_EQ(Get(reading, "m/a.BenchmarkA").launches, (Launches{{1}}));
  EXPECT_EQ(Get(reading, "m/b.BenchmarkA").launches, (Launches{{2}}));
}

TEST(FieldReport, EachAsvCombinationHasItsOwnStatus) {
  const ResultSet reading = ReadText(Example("asv.json"));
  EXPECT_EQ(Get(reading, "text.time_join(1, 'b')").outcome, Outcome::kSkipped);
  EXPECT_EQ(Get(reading, "text.time_join(2, 'a')").outcome, Outcome::kFailed);
  EXPECT_EQ(Get(reading, "text.time_join(2, 'b')").summary->centre, 5e8);
}

TEST(FieldReport, OlderFilesWithoutDerivedFieldsAreRead) {
  for (const char* text :
       {R"({"benchmarks": [{"name": "T.a", "real_time": 1e9}]})",
        R"({"benchmarks": [{"fullname": "T.a", "stats": {"data": [1]}}]})",
        R"({"results": [{"command": "T.a", "times": [1]}]})",
        R"([{"benchmark": "T.a", "primaryMetric": {"scoreUnit": "s/op", "rawData": [[1]]}}])",
        R"({"Benchmarks": [{"Type": "T", "Method": "a", "Statistics": {}, "Measurements": [
               {"IterationMode": "MainWarmup", "Operations": 1, "Nanoseconds": 7},
               {"IterationMode": "Result", "Operations": 2, "Nanoseconds": 2e9}]}]})"}) {
    EXPECT_EQ(Get(ReadText(text), "T.a").launches, (Launches{{1e9}})) << text;
  }
}

}  // namespace
}  // namespace perflab::formats
