#include <sstream>

#include "analyzer/matrix/gate.h"
#include "analyzer/report/cell_records.h"
#include "analyzer/report/top_benchmarks.h"
#include "model/display_text.h"
#include "tests/analyzer/matrix_inputs.h"

namespace perflab::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

formats::Measurement FileSize(const std::string& name, double bytes) {
  return Launches(name, {bytes}, "size", "B");
}

std::string TablesOf(const v1::Matrix& matrix) {
  std::ostringstream out;
  output::Page page(out, output::Style::kPlain);
  analyzer::WriteWorstBenchmarks(matrix, matrix.rows_size(), page);
  return out.str();
}

TEST(Sizes, AreWordedByUnitAndByWhichWayTheyWent) {
  auto subject = Proto<v1::Subject>(R"(metric: "any" unit: "B")");
  EXPECT_EQ(model::VerdictTextFor(subject, v1::VERDICT_SLOWER), "larger");
  EXPECT_EQ(model::VerdictTextFor(subject, v1::VERDICT_FASTER), "smaller");
  EXPECT_EQ(model::VerdictTextFor(subject, v1::VERDICT_SAME), "same");
  subject.set_direction(v1::DIRECTION_HIGHER_IS_BETTER);
  EXPECT_EQ(model::VerdictTextFor(subject, v1::VERDICT_SLOWER), "smaller");
  subject.set_unit("B/s");
  EXPECT_EQ(model::VerdictTextFor(subject, v1::VERDICT_SLOWER), "slower");
}

TEST(Sizes, AloneNeverReadSlowerExceptInRecords) {
  const v1::Matrix matrix = CompareFiles({FileSize("app", 100), FileSize("lib", 100)},
                                         {FileSize("app", 800), FileSize("lib", 50)});
  const std::string tables = TablesOf(matrix);
  EXPECT_THAT(tables, ContainsRegex("app .size. +Larger"));
  EXPECT_THAT(tables, ContainsRegex("Geomean +Larger +Smaller +Same"));
  EXPECT_THAT(tables, HasSubstr("The geometric mean is of size."));
  EXPECT_THAT(tables, Not(ContainsRegex("[Ss]lower|[Ff]aster|speed")));
  EXPECT_NEAR(matrix.platforms(0).geometric_mean(), 0.5, 1e-9);
  EXPECT_EQ(RowOf(matrix, "lib").scope(), "smaller");
  EXPECT_EQ(analyzer::GateSummary(analyzer::CountForGate({&matrix, 1})), "1 of 2 larger");
  std::ostringstream csv;
  analyzer::WriteRecords({&matrix, 1}, false, {.out = &csv, .format = output::Format::kCsv});
  EXPECT_THAT(csv.str(), ContainsRegex("app,size,B,[^\n]*,Slower,"));
}

TEST(Sizes, StayOutOfTheMeanOfTimesAsDoOtherMetrics) {
  const v1::Matrix matrix =
      CompareFiles({Launches("work", Around(100)), FileSize("app", 100), FileSize("lib", 100),
                    Launches("make", Around(100), "build_time")},
                   {Launches("work", Around(200)), FileSize("app", 900), FileSize("lib", 900),
                    Launches("make", Around(700), "build_time")});
  EXPECT_NEAR(matrix.platforms(0).geometric_mean(), 0.5, 1e-9);
  EXPECT_EQ(matrix.platforms(0).mean_metric(), "time");
  EXPECT_THAT(TablesOf(matrix), ContainsRegex("0.500 +2 +0 +2 +0 +0"));
  EXPECT_THAT(TablesOf(matrix), HasSubstr("is of time, and leaves out build_time, size."));
  EXPECT_EQ(analyzer::GateSummary(analyzer::CountForGate({&matrix, 1})), "4 of 4 slower or larger");
}

TEST(Sizes, GiveWayToAnyOtherMetricInTheMean) {
  const v1::Matrix matrix = CompareFiles(
      {FileSize("app", 100), FileSize("lib", 100), Launches("make", Around(100), "build_time")},
      {FileSize("app", 900), FileSize("lib", 900), Launches("make", Around(400), "build_time")});
  EXPECT_EQ(matrix.platforms(0).mean_metric(), "build_time");
  EXPECT_NEAR(matrix.platforms(0).geometric_mean(), 0.25, 1e-9);
}

}  // namespace
}  // namespace perflab::test
