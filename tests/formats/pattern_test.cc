#include "formats/core/metric_names.h"
#include "formats/files/read.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

constexpr const char* kTook = R"((?P<benchmark>\w+) took (?P<value>[\d.,]+) ?(?P<unit>[\w/]*))";

absl::StatusOr<ResultSet> ByPattern(const std::string& pattern, const std::string& text) {
  return Read({{{"in", text}}}, "", {.pattern = pattern});
}

TEST(Pattern, EachMatchIsASample) {
  const ResultSet reading =
      Must(ByPattern(kTook,
                     "\xEF\xBB\xBFstarting\r\nsort took 1.5 ms; sort took 1,200.0us\r\n\r\n"
                     "09:15:10 \x1b[32mserve\x1b[0m took 80 req/s\r\n"));
  EXPECT_EQ(Get(reading, "sort").launches, (Launches{{1.5e6, 1.2e6}}));
  EXPECT_EQ(Get(reading, "serve", kThroughput).direction, Direction::kHigherIsBetter);
}

TEST(Pattern, MayNameTheMetricAndMatchATimeStamp) {
  const ResultSet reading =
      Must(ByPattern(R"(^\d+:\d+:\d+ (?P<benchmark>\w+) (?P<metric>\w+)=(?P<value>\S+))",
                     "09:15:10 sort Time=7\n09:15:11 sort swaps=3\n"));
  EXPECT_EQ(Get(reading, "sort").unit, "ns");
  EXPECT_EQ(Get(reading, "sort", "swaps").direction, Direction::kUnknown);
}

TEST(Pattern, SaysWhatIsWrongWithItOrWithTheText) {
  for (const auto& [pattern, text, error] : std::vector<std::array<std::string, 3>>{
           {"(", "x", "not valid RE2"},
           {R"((?P<benchmark>\w+))", "x", "needs a group (?P<value>"},
           {R"((?P<benchmark>\w+) (?P<value>\d+) (?P<units>\w+))", "x", "did you mean \"unit\""},
           {kTook, "nothing\n", "in: no line matches"},
           {kTook, "\na took 1.2.3 ms\n", "in:2: the value \"1.2.3\" is not a number"},
           {kTook, "a took 1.5e-3 s\n", "in:1: the pattern takes only \"1.5\""},
           {kTook, "a took 1m30s\n", "in:1: the pattern takes only \"1\""},
           {kTook, "a took 1,234 ms\n", "in:1: the value \"1,234\" is ambiguous"},
           {kTook, "a took 1 ms\nb took 2\n", "in:2: the value has no unit"}}) {
    EXPECT_THAT(ErrorOf(ByPattern(pattern, text)), HasSubstr(error));
  }
  EXPECT_THAT(ErrorOf(CheckPattern("jmh", kTook)), HasSubstr("not both"));
}

TEST(MetricNames, TellADirectionOnlyWhereAnybodyWouldAgree) {
  for (const char* metric :
       {"p99-ns", "latency_ms", "cacheMisses", "B/elem", "ns/byte", "allocs/row", "errors_per_sec"})
    EXPECT_EQ(DirectionByName(metric, ""), Direction::kLowerIsBetter) << metric;
  for (const char* metric : {"p50-throughput", "QPS", "rows_per_sec"})
    EXPECT_EQ(DirectionByName(metric, ""), Direction::kHigherIsBetter) << metric;
  for (const char* metric : {"items", "retries", "score", "Bytes", "alloc_rate", "total_allocs"})
    EXPECT_EQ(DirectionByName(metric, ""), Direction::kUnknown) << metric;
  EXPECT_EQ(DirectionByName("Duration", "ns"), Direction::kUnknown);
}

TEST(MetricNames, ComeBeforeAPlainTablesDefault) {
  const ResultSet reading =
      ReadText("benchmark,metric,value,direction\na,qps,1,\nb,qps,1,lower\na,cost,1,\n");
  EXPECT_EQ(Get(reading, "a", "qps").direction, Direction::kHigherIsBetter);
  EXPECT_EQ(Get(reading, "b", "qps").direction, Direction::kLowerIsBetter);
  EXPECT_EQ(Get(reading, "a", "cost").direction, Direction::kLowerIsBetter);
}

TEST(MetricNames, UnitsOfOneQuantityHaveOneKey) {
  const auto factor = [](const char* metric, const char* unit, const char* other_metric,
                         const char* other_unit) {
    const CommonMetric first = CommonMetricOf(metric, unit);
    const CommonMetric second = CommonMetricOf(other_metric, other_unit);
    return first.key == second.key ? first.scale / second.scale : 0;
  };
  EXPECT_DOUBLE_EQ(factor("t", "ops/ms", "t", "ops/sec"), 1000);
  EXPECT_DOUBLE_EQ(factor("t", "kHz", "t", "iter/s"), 1000);
  EXPECT_DOUBLE_EQ(factor("t", "MiB/s", "t", "kB/s"), 1048.576);
  EXPECT_DOUBLE_EQ(factor("t", "Melem/s", "t", "elem/min"), 60e6);
  EXPECT_DOUBLE_EQ(factor("t", "Gbps", "t", "Mbit/s"), 1000);
  EXPECT_DOUBLE_EQ(factor("t", "rps", "t", "req/s"), 1);
  EXPECT_DOUBLE_EQ(factor("p99-us", "p99-us", "p99-ns", "p99-ns"), 1000);
  EXPECT_EQ(factor("p99-us", "p99-us", "p50-ns", "p50-ns"), 0);
  EXPECT_EQ(factor("t", "Mb/s", "t", "MB/s"), 0);
  EXPECT_EQ(factor("t", "req/s", "t", "rows/s"), 0);
}

}  // namespace
}  // namespace perflab::formats
