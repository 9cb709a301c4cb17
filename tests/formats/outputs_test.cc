// Consoles, tables and the formats of further harnesses, as they are saved and logged.
#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "formats/readers/reader.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

struct KnownOutput {
  std::string file;
  std::string format;
  std::string benchmark;  // It takes 1,500 ns.
  std::string failed;
};

std::vector<KnownOutput> KnownOutputs() {
  return {{"androidx.json", "androidx", "shop.Cart.total"},
          {"bencher.json", "bencher", "cart"},
          {"benchmarkdotnet.md", "benchmarkdotnet-markdown", "Total(Items: <8>)", "Pay"},
          {"catch2.txt", "catch2-console", "the total of a cart that has eight items", "pay"},
          {"criterion.txt", "criterion-console", "cart/total/8", "pay"},
          {"go.jsonl", "go", "x.io/shop.BenchmarkCart-8"},
          {"google-benchmark.csv", "google-benchmark-csv", "BM_Cart/8", "BM_Pay"},
          {"google-benchmark.txt", "google-benchmark-console", "BM_Cart<int, 2>/8", "BM_Pay"},
          {"hyperfine.csv", "hyperfine-csv", "cart(items=8)"},
          {"jmh-console.txt", "jmh-text", "shop.Cart.total(items=8)", "shop.Cart.pay"},
          {"jmh.csv", "jmh-csv", "shop.Cart.total(items=8)"},
          {"jmh.txt", "jmh-text", "Cart.total(items=8, name=a cart)"},
          {"k6.json", "k6", "http_req_duration"},
          {"k6.txt", "k6-console", "http_req_duration"},
          {"libtest.jsonl", "libtest", "cart::total", "pay"},
          {"libtest.txt", "libtest", "cart::total", "pay"},
          {"mitata.json", "mitata", "cart/total(n=8)", "pay"},
          {"mitata.txt", "mitata-console", "cart/total 8", "pay"},
          {"tinybench.json", "tinybench", "total", "pay"},
          {"tinybench.txt", "tinybench-console", "it's │ 8", "pay"},
          {"vitest-5.json", "vitest", "shop.bench.ts > cart > total", "shop.bench.ts > pay"},
          {"vitest.json", "vitest", "shop.bench.ts > cart > total", "shop.bench.ts > cart > pay"},
          {"vitest.txt", "vitest-console", "shop.bench.ts > cart > total"},
          {"wrk.txt", "wrk", "/cart?items=8"}};
}

double CentreOf(const Measurement& measurement) {
  if (measurement.summary) return measurement.summary->centre;
  std::vector<double> all;
  for (const auto& launch : measurement.launches)
    all.insert(all.end(), launch.begin(), launch.end());
  std::ranges::sort(all);
  return (all.at((all.size() - 1) / 2) + all.at(all.size() / 2)) / 2;
}

double CentreIn(const std::string& file, absl::string_view benchmark,
                absl::string_view metric = kTime) {
  return CentreOf(Get(ReadText(Example(file)), benchmark, metric));
}

std::string EachLine(absl::string_view text, absl::string_view before, absl::string_view after) {
  std::string changed;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
    absl::StrAppend(&changed, before, line, after);
  return changed;
}

TEST(Outputs, EachGivesItsTimeAndItsFailure) {
  for (const auto& [file, format, benchmark, failed] : KnownOutputs()) {
    SCOPED_TRACE(file);
    const ResultSet reading = ReadText(Example(file));
    EXPECT_EQ(reading.files[0].results.format, format);
    EXPECT_THAT(reading.warnings, IsEmpty());
    EXPECT_NEAR(CentreOf(Get(reading, benchmark)), 1500, 1e-3);
    for (const Measurement& one : MeasurementsOf(reading))
      EXPECT_EQ(one.outcome == Outcome::kFailed, one.benchmark == failed) << one.benchmark;
    if (!failed.empty()) Get(reading, failed);
  }
}

TEST(Outputs, NoFormatIsTakenForAnother) {
  const auto corpus = std::filesystem::path(PERFLAB_SOURCE_DIR) / "tests/fuzz/corpus/read";
  for (const auto& entry : std::filesystem::directory_iterator(corpus)) {
    archive::File file{entry.path().string(), test::Contents(entry.path())};
    if (archive::IsArchive(file.bytes) || file.path.ends_with("-folder")) continue;
    const Document document(file);
    std::vector<absl::string_view> takers;
    for (const Reader& reader : AllReaders()) {
      if (reader.Accepts(document)) takers.push_back(reader.format);
    }
    EXPECT_THAT(takers, ::testing::SizeIs(1)) << file.path;
  }
}

TEST(Outputs, ReadTheSameHoweverTheyWereSavedOrLogged) {
  for (const KnownOutput& output : KnownOutputs()) {
    const std::string clean = Example(output.file);
    const std::string logged = "$ make bench\n[note] caches are warm\n" + clean + "Done in 3 s.\n";
    std::vector<std::string> variants = {
        "\xEF\xBB\xBF" + clean,
        Utf16(EachLine(clean, "", "\r\n")),
        "\n\n" + EachLine(clean, "", "\n\n"),
        logged,
        absl::StrReplaceAll(logged, {{" ", "\u00a0"}}),
        EachLine(logged, "2025-03-04T09:15:10.1234567Z \x1b[32m", "\x1b[0m\r\n"),
        EachLine(logged, "bench\tRun make\t2025-03-04T09:15:10.1234567Z ", "\n"),
        EachLine(logged, "[2025-03-04T09:15:10.123Z] ", "\n"),
        EachLine(logged, "2025-03-04T09:15:10.123456Z 01O ", "\n"),
        EachLine(logged, "[09:15:10] :\t [Step 1/2] ", "\n"),
        EachLine(logged, "\x1b_bk;t=1741079710123\a#14 81.25 ", "\n")};
    if (output.file.ends_with(".csv")) {
      variants.push_back(absl::StrReplaceAll(clean, {{",", "\t"}}));
      variants.push_back(absl::StrReplaceAll(clean, {{",", ";"}}));
    }
    for (const std::string& variant : variants) {
      const absl::StatusOr<ResultSet> read = TryText(variant);
      ASSERT_EQ(ErrorOf(read), "OK") << variant;
      EXPECT_TRUE(MeasurementsOf(*read) == MeasurementsOf(ReadText(clean))) << variant;
    }
  }
}

TEST(Outputs, NoCutChangesATime) {
  for (const KnownOutput& output : KnownOutputs()) {
    const std::string whole = Example(output.file);
    for (size_t size = 0; size < whole.size(); ++size) {
      const absl::StatusOr<ResultSet> read = TryText(whole.substr(0, size));
      for (const Measurement& one :
           read.ok() ? MeasurementsOf(*read) : std::vector<Measurement>()) {
        if (one.benchmark != output.benchmark || one.metric != kTime || one.outcome != Outcome::kOk)
          continue;
        // Some have lost a repetition, or have only their mean left.
        ASSERT_NEAR(CentreOf(one), 1500, 250) << output.file << " cut at " << size;
      }
    }
  }
}

TEST(Outputs, GiveTheirOtherMetrics) {
  EXPECT_EQ(CentreIn("jmh.csv", "shop.Cart.total(items=8)", kAllocated), 64);
  EXPECT_EQ(CentreIn("jmh.txt", "Cart.pay", kThroughput), 80.25);
  EXPECT_EQ(CentreIn("jmh.txt", "Cart.total(items=8, name=a cart)", kAllocated), 0);
  EXPECT_EQ(
      Get(ReadText(Example("jmh-console.txt")), "shop.Cart.total(items=8)", "retries").launches,
      (Launches{{3}, {5}}));
  EXPECT_EQ(CentreIn("benchmarkdotnet.md", "Total(Items: <8>)", kAllocated), 1536);
  EXPECT_EQ(CentreIn("google-benchmark.txt", "BM_Cart<int, 2>/8", "bytes_per_second"), 0x1p31);
  EXPECT_EQ(CentreIn("google-benchmark.txt", "BM_Cart<int, 2>/8", "hits"), 1500);
  EXPECT_EQ(CentreIn("criterion.txt", "cart/total/8", kThroughput), 2000);
  EXPECT_EQ(CentreIn("criterion.txt", "a name that is too long for its line"), 2.5e6);
  EXPECT_EQ(CentreIn("libtest.txt", "cart::total", kThroughput), 682);
  EXPECT_EQ(CentreIn("libtest.txt", "bank::same"), 9);
  EXPECT_EQ(CentreIn("tinybench.json", "old"), 2e6);
  EXPECT_EQ(CentreIn("mitata.json", "cart/total(n=9)", "heap"), 64);
  EXPECT_EQ(CentreIn("androidx.json", "shop.Cart.total", kAllocations), 3);
  EXPECT_EQ(CentreIn("androidx.json", "shop.Cart.scroll", "timeToInitialDisplayMs"), 2e6);
  EXPECT_EQ(CentreIn("androidx.json", "shop.Cart.scroll", "frameOverrunMs"), -4);
  EXPECT_EQ(CentreIn("androidx.json", "shop.Cart.scroll", "frameOverrunMs p99"), 7);
  EXPECT_EQ(CentreIn("bencher.json", "cart", kSize), 2048);
  EXPECT_EQ(CentreIn("k6.json", "basket"), 2e6);
  for (const char* file : {"k6.json", "k6.txt"}) {
    EXPECT_EQ(CentreIn(file, "http_req_duration", "p95"), 2.5e6);
    EXPECT_EQ(CentreIn(file, "http_req_failed", "errors"), 25);
    EXPECT_EQ(CentreIn(file, "http_reqs", kThroughput), 126.5);
  }
  EXPECT_EQ(CentreIn("wrk.txt", "/cart?items=8", "p99"), 1.01e9);
  EXPECT_EQ(CentreIn("wrk.txt", "/cart?items=8", "errors"), 25);
  EXPECT_EQ(CentreIn("wrk.txt", "/cart?items=8", "bytes_per_second"), 4096);
}

TEST(Outputs, JmhMayWriteDecimalCommas) {
  EXPECT_EQ(
      CentreOf(Get(ReadText("Benchmark;Mode;Threads;Samples;Score;\"Score Error (99,9%)\";Unit\n"
                            "a.B.c;avgt;1;5;1,500000;0,020000;us/op\n"),
                   "a.B.c")),
      1500);
  EXPECT_EQ(CentreOf(Get(ReadText("Benchmark\tMode\tCnt\tScore\tError\tUnits\n"
                                  "B.c\tavgt\t5\t1,500 ± 0,020\tus/op\n"),
                         "B.c")),
            1500);
}

TEST(Outputs, JmhGivesEverySecondaryResultAndOnlySomeADirection) {
  const ResultSet reading = ReadText(R"([{"benchmark": "a", "mode": "avgt",
      "primaryMetric": {"scoreUnit": "ns/op", "rawData": [[5]]}, "secondaryMetrics": {
      "·gc.alloc.rate": {"scoreUnit": "MB/sec", "rawData": [[900]]},
      "branch-misses": {"scoreUnit": "#/op", "rawData": [[12]]},
      "retries": {"score": 6, "scoreUnit": "#", "rawData": [[3, 3]]},
      "stack": {"score": "NaN", "scoreUnit": "---", "rawData": [["NaN"]]}}}])");
  EXPECT_EQ(Get(reading, "a", "gc.alloc.rate").direction, Direction::kUnknown);
  EXPECT_EQ(Get(reading, "a", "branch-misses").direction, Direction::kLowerIsBetter);
  EXPECT_EQ(Get(reading, "a", "retries").launches, (Launches{{3, 3}}));
  EXPECT_THAT(MeasurementsOf(reading), ::testing::SizeIs(4));
}

TEST(Outputs, OtherHarnessesGiveTheirFurtherMetricsToo) {
  for (const char* report :
       {R"({"Benchmarks": [{"FullName": "A", "Statistics": {"Mean": 5}, "Metrics": [
           {"Value": 12, "Descriptor": {"Id": "CacheMisses", "DisplayName": "CacheMisses/Op", "Unit": "Count"}},
           {"Value": 2048, "Descriptor": {"Id": "Native Code Size", "DisplayName": "Code Size", "Unit": "B"}}]}]})",
        "| Method | Mean | Error | CacheMisses/Op | Code Size |\n| A | 5 ns | 1 ns | 12 | 2 KB "
        "|\n"}) {
    EXPECT_EQ(Get(ReadText(report), "A", "CacheMisses/Op").unit, "#/op");
    EXPECT_EQ(CentreOf(Get(ReadText(report), "A", "Code Size")), 2048);
  }
  const ResultSet pytest = ReadText(R"({"benchmarks": [{"fullname": "a", "stats": {"mean": 1},
      "extra_info": {"p99_ms": 7, "owner": "ann"}}]})");
  EXPECT_EQ(CentreOf(Get(pytest, "a", "p99_ms")), 7);
}

TEST(Outputs, OneThatStopsBeforeItsLastLineSaysSo) {
  for (const auto& [file, last] : {std::pair("libtest.txt", "test result"),
                                   {"catch2.txt", "====="},
                                   {"jmh-console.txt", "# Run complete"}}) {
    const ResultSet reading = ReadText(Example(file).substr(0, Example(file).find(last)));
    EXPECT_TRUE(reading.files[0].results.cut_off) << file;
    EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("may be cut off")));
  }
}

TEST(Outputs, ATimeThatWasRoundedAwayIsNoValueAndOneDigitIsARange) {
  const ResultSet reading = ReadText(
      "Benchmark Time CPU Iterations\n"
      "BM_A 0.000 ms 0.000 ms 9\nBM_B 0.002 ms 0.002 ms 9\n");
  EXPECT_EQ(Get(reading, "BM_A").outcome, Outcome::kSkipped);
  EXPECT_THAT(reading.warnings, ElementsAre(StartsWith("in:2: the time of \"BM_A\" is rounded")));
  EXPECT_EQ(Get(reading, "BM_B").summary->error, 1000);
}

TEST(Logs, SeveralRunsGiveLaunchesAndSeveralHarnessesAreAllRead) {
  for (const KnownOutput& output : KnownOutputs()) {
    if (!output.file.ends_with(".json") && output.format != "wrk" && output.format != "libtest" &&
        output.format != "criterion-console" && output.format != "google-benchmark-console")
      continue;
    const ResultSet twice = ReadText(Example(output.file) + Example(output.file));
    EXPECT_THAT(Get(twice, output.benchmark).launches, ::testing::SizeIs(2)) << output.file;
    EXPECT_THAT(twice.warnings, IsEmpty());
  }
  const ResultSet mixed =
      ReadText(Example("wrk.txt") + Example("bencher.json") + Example("criterion.txt"));
  EXPECT_THAT(NamesOf(mixed), ::testing::IsSupersetOf({"/cart?items=8", "cart", "cart/total/8"}));
}

TEST(Logs, ProgramsOfOneHarnessNeitherHideNorJoinEachOther) {
  const std::string table = "Benchmark Time CPU Iterations\nBM_A 5 ns 5 ns 9\n";
  const ResultSet both = ReadText(table + "BM_B 7 ns 7 ns 9\n" +
                                  R"({"benchmarks": [{"name": "BM_A", "real_time": 6}]})");
  EXPECT_EQ(CentreOf(Get(both, "BM_A")), 6);
  EXPECT_EQ(CentreOf(Get(both, "BM_B")), 7);
  EXPECT_THAT(NamesOf(ReadText("Running ./map\n" + table + "Running out/set\n" + table)),
              ElementsAre("map/BM_A", "set/BM_A"));
}

TEST(Logs, OneThatTellsOfACrashIsCutOff) {
  for (const char* crash : {"x.sh: line 3: 77 Segmentation fault ./bench", "Killed",
                            "##[error]Process completed with exit code 1.",
                            "unable to connect to localhost:80 Connection refused"}) {
    const ResultSet reading =
        ReadText(absl::StrCat("Benchmark Time CPU Iterations\nBM_A 5 ns 5 ns 9\n", crash, "\n"));
    EXPECT_TRUE(reading.files[0].results.cut_off) << crash;
    EXPECT_THAT(reading.warnings, ElementsAre(StartsWith("in:3: the log says")));
  }
}

TEST(Logs, LabelsOfContainersAreNoPartOfAName) {
  for (const char* label :
       {"bench-1  | ", "[CI/bench]   | ", "May 01 10:00:01 ", "2024-05-01T10:00:00.1Z stdout F "}) {
    EXPECT_THAT(NamesOf(ReadText(absl::StrCat(label, "Benchmark Time CPU Iterations\n", label,
                                              "BM_A 5 ns 5 ns 9\n"))),
                ElementsAre("BM_A"));
  }
}

TEST(Logs, AnErrorHasTheLineOfTheLog) {
  EXPECT_THAT(
      ErrorOf(TryText("09:15:10 BenchmarkA 1 1 ns/op\n09:15:11 \x1b[1mBenchmarkB 1 x ns/op\n")),
      StartsWith("in:2: "));
}

TEST(Logs, GitLabMayBreakALine) {
  EXPECT_EQ(Get(ReadText("2025-03-04T09:15:10.1Z 01O BenchmarkA 10 1\n"
                         "2025-03-04T09:15:11.1Z 01O+500 ns/op\n"),
                "BenchmarkA")
                .launches,
            (Launches{{1500}}));
}

TEST(Logs, AGoPackageThatFailedIsAFailure) {
  const ResultSet reading =
      ReadText("BenchmarkA 1 1 ns/op\nok x.io/a 1s\nFAIL x.io/b [build failed]\n");
  EXPECT_EQ(Get(reading, "x.io/b").outcome, Outcome::kFailed);
}

TEST(Leftovers, ARunsLogDoesNotCountBesideItsResults) {
  const test::Scratch folder;
  folder.Write("run.json", R"({"benchmarks": [{"name": "BM_A", "real_time": 5}]})");
  folder.Write("run.txt", "Benchmark Time CPU Iterations\nBM_A 5 ns 5 ns 9\nBM_B 7 ns 7 ns 9\n");
  folder.Write("cut.txt", "Benchmark Time CPU Iterations\nBM_A    5");
  const ResultSet reading = ReadPath(folder.path());
  EXPECT_THAT(NamesOf(reading), ElementsAre("BM_A", "BM_B"));
  EXPECT_THAT(NamesOf({{reading.files[1]}}), ElementsAre("BM_B"));
  std::filesystem::remove(folder / "run.json");
  EXPECT_THAT(ErrorOf(TryPaths({folder.path()})), HasSubstr("cut.txt:2: the result"));
}

TEST(Leftovers, AMethodOfAnotherClassIsNoCopy) {
  const test::Scratch folder;
  const std::string table = "| Method | Mean | Error |\n| Sort | 7 ns | 1 ns |\n";
  folder.Write("all.json",
               R"({"Benchmarks": [{"FullName": "App.A.Sort", "Statistics": {"Mean": 5}}]})");
  folder.Write("App.A-report-github.md", table);
  folder.Write("App.B-report-github.md", table);
  folder.Write("README.md", table);
  const ResultSet reading = ReadPath(folder.path());
  ASSERT_THAT(NamesOf(reading), ElementsAre("Sort", "App.A.Sort"));
  EXPECT_THAT(reading.files[0].results.path, HasSubstr("App.B"));
}

TEST(Leftovers, ABenchmarkThatTheNewestRunLeftAloneIsNamed) {
  const test::Scratch folder;
  const auto write = [&](const std::string& name, int minutes_ago) {
    folder.Write(name + "/new/benchmark.json", absl::StrCat(R"({"full_id": ")", name, "\"}"));
    std::filesystem::last_write_time(
        folder.Write(name + "/new/sample.json", R"({"iters": [1], "times": [5]})"),
        std::filesystem::file_time_type::clock::now() - std::chrono::minutes(minutes_ago));
  };
  write("cart", 9000);
  write("pay", 9010);
  write("ship", 9020);
  EXPECT_THAT(ReadPath(folder.path()).warnings, IsEmpty());
  write("coupon", 9200);
  EXPECT_THAT(ReadPath(folder.path()).warnings,
              ElementsAre(HasSubstr("\"coupon\" is 3 hours older")));
}

}  // namespace
}  // namespace perflab::formats
