#include "common/formats/history.h"
#include "absl/strings/str_join.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

// The revisions in order, or the error.
std::string OrderIn(std::string csv) {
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
  std::string csv =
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

TEST(History, TwoMachinesUnderOneNameAreNotPooled) {
  EXPECT_THAT(OrderIn("benchmark,revision,value,machine,arch\na,1,1,m,x64\na,1,2,m,x86"),
              testing::HasSubstr("h.csv:3: the machine \"m\" has two"));
}

}  // namespace

}  // namespace perflab::test
