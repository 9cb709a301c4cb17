#include "formats/history/history.h"
#include "absl/strings/str_join.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

// The revisions in order, or the error.
std::string OrderIn(const std::string& csv) {
  const absl::StatusOr<formats::History> history = formats::ReadHistory("h.csv", csv);
  if (!history.ok() || !history->ambiguity.ok())
    return ErrorOf(history.ok() ? history->ambiguity : history.status());
  return absl::StrJoin(history->revisions, " ",
                       [](std::string* out, const auto& one) { *out += one.name; });
}

TEST(History, RevisionsGoByDateElseNumberElseEverySeries) {
  const std::string header = "benchmark,revision,value,date\n";
  for (const auto& [rows, order] : std::vector<std::pair<std::string, std::string>>{
           {"a,10,1\na,9,1\nb,100,1", "9 10 100"},
           {"a,x,1\na,z,1\nb,x,1\nb,y,1\nb,z,1", "x y z"},
           {"a,x,1\na,z,1\nb,y,1\nb,z,1", "h.csv:4: no series shows the order of"},
           {"a,v1.10,1\na,v2.0-rc1,1\nb,v1.9,1\nb,v2.0,1", "v1.9 v1.10 v2.0-rc1 v2.0"},
           {"a,v1.1,1\na,v1.10,1\na,v1.2,1", "v1.1 v1.2 v1.10"},
           {"a,2024-02-01,1\na,2024-01-31,1", "2024-01-31 2024-02-01"},
           {"a,HEAD~2,1\na,HEAD~1,1", "HEAD~2 HEAD~1"},
           {"a,x,1\na,y,1\nb,y,1\nb,x,1", "the series disagree on the order of"},
           {"a,1,1,2024-02-01\na,2,1,2024-01-31T23:00:00-00:30", "2 1"},
           {"a,z,1,2024-01-02\na,y,1,2024-01-01\na,x,1,2024-01-01", "x y z"},
           {"a,y,1,2/3/2024\na,x,1,13/2/2024", "x y"},
           {"a,y,1,2/3/2024 1:00 PM\na,x,1,2/13/2024 9:30 AM", "y x"},
           {"a,y,1,02.03.2024\na,x,1,\"Feb 5, 2024\"\na,w,1,1700000000", "w x y"},
           {"a,y,1,2/3/2024\na,x,1,1/2/2024", "h.csv:2: the date \"2/3/2024\" may have its day or"},
           {"a,x,1,2024-02-30", "is not a date"},
           {"a,x,1,2024-02-03\na,y,1,", "h.csv:3: the revision has no date"},
           {"a,,1", "h.csv:2: the row needs both"},
           {"a,1,-1", "cannot be negative"},
           {"a,1,", "has no values"}}) {
    EXPECT_THAT(OrderIn(header + rows), testing::HasSubstr(order)) << rows;
  }
}

TEST(History, ASpreadsheetsFileWithGapsReadsAsACleanOne) {
  const std::string csv =
      "\xEF\xBB\xBFNightly\r\nBenchmark;Revision;Value;Unit;OS;Arch\r\na;1;1,5;ms;Linux;"
      "aarch64\r\n;;;;;\r\n"
      "a;2;;ms;Linux;aarch64\r\na;3;2500;us;Linux;aarch64\r\na;3;7;ms;Linux;x86_64\r\n";
  const formats::History history = Must(formats::ReadHistory("h.csv", csv));
  ASSERT_EQ(history.series.size(), 2);
  EXPECT_EQ(history.platforms[0].machine, "Linux-arm64");
  EXPECT_THAT(history.series[0].values,
              testing::ElementsAre(testing::FieldsAre(0, 1.5e6), testing::FieldsAre(1, 2.5e6)));
  EXPECT_THAT(history.warnings, testing::ElementsAre(testing::HasSubstr("h.csv:5")));
}

TEST(History, AnOrderThatAPersonWouldDoubtIsNamed) {
  const auto warnings = [](const std::string& rows) {
    return Must(formats::ReadHistory("h.csv", "benchmark,revision,value,date\n" + rows)).warnings;
  };
  using testing::ElementsAre;
  using testing::StartsWith;
  EXPECT_THAT(warnings("a,w,1,2024-01-02\na,x,1,2024-01-03\na,y,1,2024-01-01\na,z,1,2024-01-05"),
              ElementsAre(StartsWith("h.csv:4: the date of \"y\" disagrees with the rows' order")));
  EXPECT_THAT(warnings("a,1,1,2024-01-02\na,2,1,2024-01-03\na,3,1,2024-01-01\na,4,1,2024-01-05"),
              ElementsAre(testing::HasSubstr("\"3\" disagrees with the revisions' numbers")));
  EXPECT_THAT(warnings("a,v1.1,1\na,v2.0,1\na,v1.2,1"),
              ElementsAre(StartsWith("h.csv:3: the rows put \"v2.0\" before \"v1.2\"")));
  EXPECT_THAT(warnings("a,z,1,2024-01-03\na,y,1,2024-01-02\na,x,1,2024-01-01"), testing::IsEmpty());
}

TEST(History, TheDataOfGithubActionBenchmarkIsOne) {
  const formats::History history = Must(formats::ReadHistory("data.js",
                                                             "\xEF\xBB\xBF"
                                                             R"(
window.BENCHMARK_DATA = {"lastUpdate": 9, "entries": {
  "Go": [
    {"commit": {"id": "aaa"}, "date": 1000, "tool": "go", "benches": [
      {"name": "BenchmarkA", "value": 5, "unit": "ns/op\t 16 B/op"}]},
    {"commit": {"id": "ccc"}, "date": 3000, "tool": "go", "benches": [
      {"name": "BenchmarkA", "value": 6, "unit": "ns/op\t 32 B/op"},
      {"name": "BenchmarkA - ns/op", "value": 6, "unit": "ns/op"},
      {"name": "BenchmarkA - B/op", "value": 32, "unit": "B/op"}]}],
  "Score": [
    {"commit": {"id": "bbb"}, "date": 2000, "tool": "customBiggerIsBetter", "benches": [
      {"name": "BenchmarkA", "value": 7, "unit": "points"}, {"name": "rate", "value": 2, "unit": "ops/s"}]},
    {"commit": {"id": "aaa"}, "date": 4000, "tool": "customBiggerIsBetter", "benches": [
      {"name": "rate", "value": 3, "unit": "ops/ms"}]}]}};
)"));
  using testing::ElementsAre;
  using testing::FieldsAre;
  constexpr auto kHigher = formats::Direction::kHigherIsBetter;
  constexpr auto kLower = formats::Direction::kLowerIsBetter;
  EXPECT_EQ(history.revisions[1].name, "bbb");
  EXPECT_THAT(
      history.series,
      ElementsAre(FieldsAre("Go: BenchmarkA", "time", "ns", kLower, 0,
                            ElementsAre(FieldsAre(0, 5), FieldsAre(2, 6))),
                  FieldsAre("Go: BenchmarkA", "allocated", "B", kLower, 0,
                            ElementsAre(FieldsAre(0, 16), FieldsAre(2, 32))),
                  FieldsAre("Score: BenchmarkA", "value", "points", kHigher, 0,
                            ElementsAre(FieldsAre(1, 7))),
                  FieldsAre("rate", "throughput", "ops/s", kHigher, 0,
                            ElementsAre(FieldsAre(0, testing::DoubleEq(3000)), FieldsAre(1, 2)))));
}

TEST(History, TwoMachinesUnderOneNameAreNotPooled) {
  EXPECT_THAT(OrderIn("benchmark,revision,value,machine,arch\na,1,1,m,x64\na,1,2,m,x86"),
              testing::HasSubstr("h.csv:3: the machine \"m\" has two"));
}

}  // namespace

}  // namespace perflab::test
