// Verdicts on fewer than five launches a side.
#include "analyzer/matrix/gate.h"
#include "tests/analyzer/matrix_inputs.h"
#include "tests/analyzer/recorded_launches.h"

namespace perflab::test {
namespace {

formats::Measurement Stated(const std::string& benchmark, const formats::Summary& summary) {
  formats::Measurement measurement = Launches(benchmark, {});
  measurement.summary = summary;
  return measurement;
}

// Benchmark "0" goes from 100 to `first`, and 40 others as `move` says.
v1::Matrix AmongOthers(double first, const std::function<double(int)>& move) {
  std::vector<formats::Measurement> base;
  std::vector<formats::Measurement> diff;
  for (int at = 0; at <= 40; ++at) {
    base.push_back(Samples(std::to_string(at), {100}));
    diff.push_back(Samples(std::to_string(at), {at == 0 ? first : 100 * move(at)}));
  }
  return CompareFiles(base, diff);
}

double Jitter(int at, double spread) { return 1 + spread * std::sin(at); }

TEST(LaunchSpread, ALoneChangeIsFirmOnlyFarPastTheDefault) {
  const auto cell = [](double diff, const std::string& options = "") {
    return CellOfFiles(Samples("b", Around(100, 30)), Samples("b", Around(diff, 30)), options);
  };
  EXPECT_EQ(cell(130).verdict(), v1::VERDICT_SAME);
  EXPECT_TRUE(cell(130).inconclusive());
  EXPECT_EQ(cell(130).spread_source(), v1::SPREAD_SOURCE_DEFAULT);
  EXPECT_EQ(cell(140).verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(cell(115, "launch_spread: 0.02").verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(cell(140, "launch_spread: 0.3").verdict(), v1::VERDICT_SAME);
}

TEST(LaunchSpread, SummariesAndSingleValuesGetVerdictsWithinTheirOwnError) {
  const v1::Cell cell = CellOfFiles(Launches("b", Around(100, 11)), Stated("b", {.centre = 200}));
  EXPECT_EQ(cell.verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(cell.basis(), v1::BASIS_SUMMARY);
  EXPECT_DOUBLE_EQ(cell.ratio(), 0.5);
  EXPECT_EQ(CellOfFiles(Samples("b", {714}), Samples("b", {2})).verdict(), v1::VERDICT_FASTER);
  EXPECT_TRUE(CellOfFiles(Stated("b", {.centre = 100, .error = 150}), Stated("b", {.centre = 200}))
                  .inconclusive());
  EXPECT_TRUE(CellOfFiles(Samples("b", {20, 180}), Samples("b", {40, 360})).inconclusive());
}

TEST(LaunchSpread, SteadyOthersMakeASmallChangeFirmAndWildOnesALargeOneDoubtful) {
  const v1::Matrix steady = AmongOthers(115, [](int at) { return Jitter(at, 0.01); });
  EXPECT_EQ(RowOf(steady, "0").cells(0).verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(RowOf(steady, "0").cells(0).spread_source(), v1::SPREAD_SOURCE_OTHERS);
  EXPECT_FALSE(RowOf(steady, "1").cells(0).inconclusive());
  const v1::Matrix wild = AmongOthers(150, [](int at) { return 1 + 0.02 * (at - 20); });
  EXPECT_TRUE(RowOf(wild, "0").cells(0).inconclusive());
}

TEST(LaunchSpread, ManyRealChangesDoNotHideEachOther) {
  for (const int one_in : {1, 2, 3}) {
    const v1::Matrix matrix =
        AmongOthers(150, [&](int at) { return Jitter(at, 0.02) * (at % one_in == 0 ? 1.5 : 1); });
    EXPECT_EQ(analyzer::CountForGate({&matrix, 1}).slower, 1 + 40 / one_in);
  }
}

TEST(LaunchSpread, ChangesOfManySizesAreNotTakenForNoise) {
  const v1::Matrix one_way = AmongOthers(200, [](int at) { return 1 + 0.2 * at; });
  EXPECT_EQ(RowOf(one_way, "0").cells(0).verdict(), v1::VERDICT_SLOWER);
  const v1::Matrix both_ways = AmongOthers(330, [](int at) { return std::pow(1.1, at - 20); });
  EXPECT_EQ(RowOf(both_ways, "0").cells(0).verdict(), v1::VERDICT_SLOWER);
}

TEST(LaunchSpread, WhenAllMoveALittleItMayBeTheMachine) {
  const v1::Matrix matrix = AmongOthers(115, [](int at) { return 1.15 * Jitter(at, 0.005); });
  EXPECT_EQ(analyzer::CountForGate({&matrix, 1}).slower, 0);
  EXPECT_EQ(analyzer::CountForGate({&matrix, 1}).inconclusive_worse, 41);
}

TEST(LaunchSpread, ABenchmarksOwnHistoryComesFirst) {
  const auto verdict = [](double diff, double spread) {
    analyzer::FileResults files;
    files.Add("m", "base", {.measurements = {Samples("b", {100})}});
    files.Add("m", "diff", {.measurements = {Samples("b", {diff})}});
    files.SetHistory([&](const v1::Platform&, const v1::Subject&) {
      Values with_step = Around(100, 15, spread);
      std::ranges::copy(Around(300, 15, spread), std::back_inserter(with_step));
      return with_step;
    });
    return files.Compare({"base", "diff"}, Options()).rows(0).cells(0).verdict();
  };
  EXPECT_EQ(verdict(112, 0.01), v1::VERDICT_SLOWER);
  EXPECT_EQ(verdict(160, 0.4), v1::VERDICT_SAME);
}

TEST(LaunchSpread, AFewLaunchesCorrectItAndFiveNeedNone) {
  const auto cell = [](size_t launches, double spread, double diff) {
    return CellOfFiles(Launches("b", Around(100, launches, spread)),
                       Launches("b", Around(diff, launches, spread)));
  };
  EXPECT_EQ(cell(3, 0.005, 120).verdict(), v1::VERDICT_SLOWER);
  EXPECT_TRUE(cell(3, 0.3, 140).inconclusive());
  EXPECT_EQ(cell(5, 0.005, 107).verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(cell(5, 0.005, 107).spread_source(), v1::SPREAD_SOURCE_UNSPECIFIED);
}

TEST(LaunchSpread, WhatIsCountedNeedsNoneAndAMaximumMore) {
  const auto verdict = [](const std::string& metric, const Values& base, const Values& diff) {
    formats::Measurement first = Launches("b", {}, metric, metric == "max" ? "ns" : "B");
    formats::Measurement second = first;
    first.launches = {base};
    second.launches = {diff};
    return CellOfFiles(first, second).verdict();
  };
  EXPECT_EQ(verdict("size", {1000}, {1100}), v1::VERDICT_SLOWER);
  EXPECT_EQ(verdict("allocated", Around(64, 5, 1e-4), Around(72, 5, 1e-4)), v1::VERDICT_SLOWER);
  EXPECT_EQ(verdict("allocated", Around(1e-4, 5), Around(3e-4, 5)), v1::VERDICT_SAME);
  EXPECT_EQ(verdict("gen1", {0}, {0.0076}), v1::VERDICT_SAME);
  EXPECT_EQ(verdict("max", {1000}, {2000}), v1::VERDICT_SAME);
}

TEST(LaunchSpread, HistoryKeepsFalseVerdictsRareOnANoisyMachine) {
  for (const char* harness : {"google-benchmark", "go", "jmh"})
    EXPECT_LT(ReplayLaunches(HeldOutLaunches(harness), {.with_history = true}).share(), 0.04)
        << harness;
}

}  // namespace
}  // namespace perflab::test
