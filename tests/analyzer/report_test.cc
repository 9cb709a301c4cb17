#include <sstream>

#include "analyzer/report/benchmark_names.h"
#include "analyzer/report/joined_table.h"
#include "analyzer/report/top_benchmarks.h"
#include "analyzer/report/totals.h"
#include "tests/analyzer/matrix_inputs.h"

namespace perflab::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

v1::Matrix FiveBenchmarks() {
  std::vector<formats::Measurement> base;
  std::vector<formats::Measurement> diff;
  for (const int time : {400, 200, 100, 80, 20}) {
    const std::string name = absl::StrCat(time > 100 ? "App.Text" : "App.Io", ".Class.Takes", time);
    base.push_back(Launches(name, Around(100)));
    diff.push_back(Launches(name, Around(time)));
  }
  return CompareFiles(base, diff);
}

TEST(Report, CountsBetterAndWorseWithTheirMeans) {
  std::ostringstream out;
  output::Page page(out, output::Style::kPlain);
  analyzer::WriteSummary(FiveBenchmarks(), page);
  analyzer::WriteBreakdown(FiveBenchmarks(), page);
  EXPECT_THAT(out.str(), HasSubstr("worse: 2, geomean: 0.354"));
  EXPECT_THAT(out.str(), HasSubstr("better: 2, geomean: 2.500"));
  EXPECT_THAT(out.str(), ContainsRegex("App.Text +0.354 +2 +0 +0"));
}

TEST(Report, SummaryMentionsAChangeInAnotherMetric) {
  std::ostringstream out;
  output::Page page(out, output::Style::kPlain);
  analyzer::WriteSummary(
      CompareFiles({Launches("b", Around(9)), Launches("b", {8}, "allocated", "B")},
                   {Launches("b", Around(9)), Launches("b", {16}, "allocated", "B")}),
      page);
  EXPECT_THAT(out.str(), HasSubstr("worse in allocated alone: 1"));
}

TEST(Report, SectionsAreWrittenAsIfInTurn) {
  const auto write = [](size_t at, output::Page& page) {
    if (at % 3 != 0) page.Heading(std::to_string(at));
    if (at % 4 != 0) page.Table({.columns = {{"Index"}}, .rows = {{{std::to_string(at)}}}});
  };
  for (const output::Style style : {output::Style::kPlain, output::Style::kMarkdown}) {
    std::ostringstream in_turn;
    std::ostringstream at_once;
    output::Page one(in_turn, style);
    output::Page other(at_once, style);
    for (size_t at = 0; at < 1000; ++at) write(at, one);
    other.Sections(1000, write);
    one.Paragraph("The end");
    other.Paragraph("The end");
    EXPECT_EQ(at_once.str(), in_turn.str());
  }
}

TEST(Report, TopKeepsTheLargestChangesAtBothEnds) {
  const v1::Matrix top = analyzer::LargestChanges(FiveBenchmarks(), 1);
  ASSERT_EQ(top.rows_size(), 2);
  EXPECT_THAT(top.rows(0).subject().benchmark(), testing::EndsWith("Takes400"));
  EXPECT_THAT(top.rows(1).subject().benchmark(), testing::EndsWith("Takes20"));
}

TEST(Report, FindsTheNamespaceOfEachHarnesssNames) {
  EXPECT_EQ(analyzer::NamespaceOf("System.Text.Perf.GetBytes(size: 1.5)"), "System.Text");
  EXPECT_EQ(analyzer::NamespaceOf("example.com/app.BenchmarkJoin/n=2-8"), "example.com/app");
  EXPECT_EQ(analyzer::NamespaceOf("test_text.py::test_join[a]"), "test_text.py");
  EXPECT_EQ(analyzer::NamespaceOf("BM_Sort/8"), "");
}

TEST(Report, JoinsSeveralArmsAgainstOneBase) {
  analyzer::FileResults files;
  for (const int time : {10, 20, 5}) {
    const double at = time;
    files.Add("", absl::StrCat("v", time),
              {.measurements = {Samples("b", {at - 1, at, at + 1}),
                                Launches("b", {at * 4}, "allocated", "B"),
                                Launches("b", {0.5}, "gen0", "")}});
  }
  std::ostringstream out;
  output::Page page(out, output::Style::kPlain);
  analyzer::WriteJoinedTables(
      files.CompareWithFirst({"v10", "v20", "v5"}, Options("distributions: true")), true, page);
  EXPECT_THAT(
      out.str(),
      ContainsRegex(
          "Mean +Error +StdDev +Median +Min +Max +Ratio +RatioSD +Gen0 +Gen1 +Gen2 +Allocated"));
  // Student's t for 99.9% and two degrees of freedom is 31.6, and 31.6 / sqrt(3) is 18.24.
  EXPECT_THAT(out.str(),
              ContainsRegex(
                  "v20 +20.00 ns +18.24 ns +1.000 ns +20.00 ns +19.00 ns +21.00 ns +2.00 .* 80 B"));
  EXPECT_THAT(out.str(), ContainsRegex("v5 .* 0.50 "));
  EXPECT_THAT(out.str(), HasSubstr("@"));
}

}  // namespace
}  // namespace perflab::test
