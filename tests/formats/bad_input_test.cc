#include "absl/strings/str_join.h"
#include "formats/core/read_limits.h"
#include "formats/syntax/syntax_limits.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

std::string OneRepetition(absl::string_view fields) {
  return absl::StrCat("{\"context\": {},\n\"benchmarks\": [\n{\"name\": \"a\", ", fields, "}]}\n");
}

TEST(BadInput, EveryCutOfAJsonOrXmlFileIsAnError) {
  for (const char* name :
       {"google-benchmark.json", "jmh.json", "pyperf.json", "asv.json", "catch2.xml"}) {
    const std::string text = Example(name);
    for (size_t size = 0; size + 1 < text.size(); ++size) {
      ASSERT_THAT(ErrorOf(TryText(text.substr(0, size))), StartsWith("in:"))
          << name << " at " << size;
    }
  }
}

TEST(BadInput, CutOffGoResultIsAnError) {
  for (const char* end :
       {"", " 10", " 10 12", " 10 12 ns/o", " 10 12 ns/op 1", " 10 12 ns/op 16 B"}) {
    EXPECT_THAT(ErrorOf(TryText(absl::StrCat("BenchmarkA 10 1 ns/op\nBenchmarkB", end))),
                StartsWith("in:2: the file is cut off"))
        << end;
  }
  EXPECT_THAT(ErrorOf(TryText("BenchmarkA 10 1 ns/op\nBenchmarkB 10 1,5 ns/op\n")),
              StartsWith("in:2: the result of \"BenchmarkB\""));
}

TEST(BadInput, BrokenJsonIsPlacedByLine) {
  for (const auto& [fields, error] : std::vector<std::pair<std::string, std::string>>{
           {R"("real_time": 1 "x": 2)", "in:3: invalid JSON"},
           {R"("real_time": 1, "x": "a": 2)", "in:3: invalid JSON"},
           {R"("real_time": oops)", "in:3: invalid JSON"},
           {R"("real_time": 1, "x": "open)", "in:3: invalid JSON: a string"},
           {R"("real_time": 1.2.3)", "in:3: \"real_time\" should be a number"},
           {R"("real_time": [1])", "in:3: \"real_time\" should be a number, but is a list"},
           {R"("cpu_time": 1)", "in:3: \"real_time\" is missing"},
           {R"("real_time": 1, "real_time": 2)", "in:3: the key \"real_time\" appears twice"},
           {R"("real_time": 1, "time_unit": "B")", "in:3: \"time_unit\" should be ns"}}) {
    EXPECT_THAT(ErrorOf(TryText(OneRepetition(fields))), StartsWith(error));
  }
  const std::string whole = OneRepetition(R"("real_time": 1)");
  const std::string cut = whole.substr(0, whole.size() - 3);
  EXPECT_THAT(ErrorOf(TryText(whole + cut)), StartsWith("in:6: the JSON does not end"));
  EXPECT_THAT(ErrorOf(TryText("Running\n" + cut)), StartsWith("in:4: the JSON does not end"));
}

TEST(BadInput, ImpossibleTimeFailsItsMeasurementWithAWarning) {
  for (const char* value : {"NaN", "-nan", "Infinity", "-Infinity", "1e999", "-1"}) {
    const ResultSet reading = ReadText(OneRepetition(absl::StrCat("\"real_time\": ", value)));
    EXPECT_EQ(Get(reading, "a").outcome, Outcome::kFailed) << value;
    EXPECT_THAT(reading.warnings, ElementsAre(StartsWith("in:3: \"time\" of \"a\" has a")));
  }
}

TEST(BadInput, NanCounterLeavesTheTimeAlone) {
  const ResultSet reading = ReadText(OneRepetition(R"("real_time": 0, "ratio": NaN, "delta": -2)"));
  EXPECT_EQ(Get(reading, "a").launches, (Launches{{0}}));
  EXPECT_EQ(Get(reading, "a", "ratio").outcome, Outcome::kSkipped);
  EXPECT_EQ(Get(reading, "a", "delta").launches, (Launches{{-2}}));
}

TEST(BadInput, InvalidTextNamesItsLineAndEncoding) {
  EXPECT_THAT(ErrorOf(TryText("benchmark,value\r\ncaf\xE9,1\r\n")),
              StartsWith("in:2: the text is not valid UTF-8"));
  EXPECT_THAT(ErrorOf(TryText(Utf16("benchmark,value\na,1") + "x")),
              StartsWith("in:2: the text is not valid UTF-16LE"));
  EXPECT_THAT(ErrorOf(TryText(Utf16("benchmark,value\na,1").substr(2))), HasSubstr("UTF-16"));
}

TEST(BadInput, OtherContainersAreNamedWithWhatToDo) {
  EXPECT_THAT(ErrorOf(TryText("\3757zXZ")), StartsWith("in: the file is compressed with xz"));
  EXPECT_THAT(ErrorOf(TryText("BZh91AY&SY")), StartsWith("in: the file is compressed with bzip2"));
  EXPECT_THAT(ErrorOf(TryText(R"({"type":"Metric","data":{}})")), HasSubstr("--summary-export"));
  EXPECT_THAT(ErrorOf(TryText("window.BENCHMARK_DATA = {}")), HasSubstr("import --history"));
  EXPECT_THAT(ErrorOf(TryText("[note] sort took 3 ms\n")), HasSubstr("show FILE --pattern"));
  EXPECT_EQ(ErrorOf(Read({{{"a.xlsx", Pack(Packing::kZip, {{"xl/workbook.xml", "<x/>"}})}}})),
            "a.xlsx: the file is a workbook; save the sheet as CSV");
}

TEST(BadInput, StatedFormatMustBeKnownAndTrue) {
  EXPECT_THAT(ErrorOf(TryText("x", "jhm")), StartsWith("unknown format \"jhm\""));
  EXPECT_EQ(ErrorOf(TryText(Example("go.txt"), "jmh")),
            "in: the format is given as jmh, but the file is go");
  for (const std::string& format : FormatNames()) {
    EXPECT_EQ(ErrorOf(TryText("", format)), "in: the file is empty");
    EXPECT_THAT(ErrorOf(TryText("Dear diary\n", format)), StartsWith("in:")) << format;
  }
}

TEST(BadInput, FilesMustAgreeOnUnits) {
  EXPECT_EQ(ErrorOf(Read({{{"x", "benchmark,value,unit\na,1,ops/s\n"}},
                          {{"y", "benchmark,value,unit\na,1,ops/ms\n"}}})),
            "y: \"throughput\" of \"a\" is in \"ops/ms\" here but in \"ops/s\" in x; read them "
            "separately");
}

TEST(Limits, WarningsDoNotFlood) {
  std::string text = "benchmark,value\n";
  for (int row = 0; row < 100; ++row) absl::StrAppend(&text, row, ",NaN\n");
  const std::vector<std::string> warnings = ReadText(text).warnings;
  ASSERT_EQ(warnings.size(), kMaxWarningsPerFile + 1);
  EXPECT_EQ(warnings.back(), "in: 90 more warnings are not shown");
}

TEST(Limits, RefusesDeepNesting) {
  const size_t depth = 100'000;
  EXPECT_THAT(ErrorOf(TryText(std::string(depth, '[') + std::string(depth, ']'))),
              HasSubstr("limit of 200 levels"));
  const std::string xml =
      absl::StrCat("<Catch2TestRun>", absl::StrJoin(std::vector<std::string>(depth, "<a>"), ""),
                   absl::StrJoin(std::vector<std::string>(depth, "</a>"), ""), "</Catch2TestRun>");
  EXPECT_THAT(ErrorOf(TryText(xml)), HasSubstr("limit of 200 levels"));
}

TEST(Limits, RefusesHistogramBeforeExpandingIt) {
  EXPECT_THAT(ErrorOf(TryText(R"([{"benchmark": "a", "primaryMetric": {"scoreUnit": "s/op",
      "rawDataHistogram": [[[[1, 9e7], [2, 9e7]]]]}}])")),
              HasSubstr("limit of 100000000 samples"));
}

TEST(Limits, RefusesCombinationsBeforeExpandingThem) {
  const std::string params = absl::StrJoin(std::vector<std::string>(70, "[1, 2]"), ",");
  EXPECT_THAT(ErrorOf(TryText(absl::StrCat(
                  R"({"commit_hash": "a", "results": {"time_a": {"params": [)", params, "]}}}"))),
              HasSubstr("limit of 2000000"));
}

TEST(Limits, RefusesTooManyMetrics) {
  std::string text = "benchmark,metric,value\n";
  for (size_t row = 0; row <= kMaxMetricsPerBenchmark; ++row)
    absl::StrAppend(&text, "a,", row, ",1\n");
  EXPECT_THAT(ErrorOf(TryText(text)), HasSubstr("limit of 1000 metrics"));
}

TEST(Limits, RefusesHugeFileWithoutLoadingIt) {
  const test::Scratch scratch;
  std::filesystem::resize_file(scratch.Write("huge.json", "{"), kMaxInputBytes + 1);
  EXPECT_THAT(ErrorOf(TryPaths({scratch / "huge.json"})), HasSubstr("limit of 512 MiB"));
}

TEST(Limits, RefusesArchivesNestedTooDeep) {
  std::string packed = Example("go.txt");
  for (int depth = 0; depth < kMaxArchiveDepth; ++depth)
    packed = Pack(Packing::kZip, {{"z", packed}});
  EXPECT_EQ(ErrorOf(TryText(packed)), "OK");
  EXPECT_THAT(ErrorOf(TryText(Pack(Packing::kZip, {{"z", packed}}))), HasSubstr("nested deeper"));
}

}  // namespace
}  // namespace perflab::formats
