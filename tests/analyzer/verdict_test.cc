#include <numeric>

#include "analyzer/statistics/adaptive_m_value.h"
#include "config/settings.h"
#include "tests/analyzer/matrix_inputs.h"

namespace perflab::test {
namespace {

v1::Cell CellOfLaunches(const Values& base, const Values& diff, const std::string& options = "") {
  return CellOfFiles(Launches("b", base), Launches("b", diff), options);
}

TEST(Verdict, ALongerTimeIsSlowerWithARatioUnderOne) {
  const v1::Cell cell = CellOfLaunches(Around(100), Around(125));
  EXPECT_EQ(cell.verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(cell.basis(), v1::BASIS_LAUNCHES);
  EXPECT_NEAR(cell.ratio(), 0.8, 1e-9);
  EXPECT_LT(cell.ratio_low(), 0.8);
  EXPECT_GT(cell.ratio_high(), 0.8);
  EXPECT_FALSE(cell.inconclusive());
}

TEST(Verdict, LessThroughputIsSlower) {
  auto base = Launches("b", Around(100), "throughput", "ops/s");
  auto diff = Launches("b", Around(80), "throughput", "ops/s");
  base.direction = diff.direction = formats::Direction::kHigherIsBetter;
  EXPECT_EQ(CellOfFiles(base, diff).verdict(), v1::VERDICT_SLOWER);
  EXPECT_NEAR(CellOfFiles(base, diff).ratio(), 0.8, 1e-9);
}

TEST(Verdict, ACounterWithoutADirectionIsNeverSlower) {
  auto base = Launches("b", Around(100), "items", "");
  auto diff = Launches("b", Around(200), "items", "");
  base.direction = diff.direction = formats::Direction::kUnknown;
  EXPECT_EQ(CellOfFiles(base, diff).verdict(), v1::VERDICT_UNKNOWN);
}

TEST(Verdict, TheThresholdMayBeAShareOrATime) {
  const auto at = [](const std::string& threshold) {
    return CellOfLaunches(Around(100, 10, 0.001), Around(103, 10, 0.001), threshold).verdict();
  };
  EXPECT_EQ(at(""), v1::VERDICT_SAME);
  EXPECT_EQ(at("threshold { relative: 0.02 }"), v1::VERDICT_SLOWER);
  EXPECT_EQ(at("threshold { nanoseconds: 2.9 }"), v1::VERDICT_SLOWER);
  EXPECT_EQ(at("threshold { nanoseconds: 3.1 }"), v1::VERDICT_SAME);
}

TEST(Verdict, ThresholdsNeedAUnit) {
  EXPECT_EQ(Must(config::ParseThreshold("2.5%")).relative(), 0.025);
  EXPECT_EQ(Must(config::ParseThreshold("10ms")).nanoseconds(), 1e7);
  EXPECT_EQ(Must(config::ParseThreshold("1s")).nanoseconds(), 1e9);
  EXPECT_TRUE(Must(config::ParseThreshold("0")).has_relative());
  for (const char* bad : {"5", "", "-1%", "5 B", "nan%", "fast"}) {
    EXPECT_THAT(ErrorOf(config::ParseThreshold(bad)), testing::HasSubstr("such as 5%")) << bad;
  }
}

TEST(Verdict, AChangeUnderTheFloorIsNoise) {
  EXPECT_EQ(CellOfLaunches(Around(0.1), Around(0.3)).verdict(), v1::VERDICT_NOISE);
  EXPECT_EQ(CellOfLaunches(Around(0.14), Around(3.91)).verdict(), v1::VERDICT_SLOWER);
}

TEST(Verdict, AWideIntervalMakesSameInconclusive) {
  const v1::Cell cell = CellOfLaunches(Around(100, 6, 0.5), Around(130, 6, 0.5));
  EXPECT_EQ(cell.verdict(), v1::VERDICT_SAME);
  EXPECT_TRUE(cell.inconclusive());
  EXPECT_FALSE(CellOfLaunches(Around(100), Around(101)).inconclusive());
}

TEST(Verdict, OnSamplesTheWholeIntervalMustPassTheThreshold) {
  const Values base = Around(100, 20, 0.04);
  const Values diff = Around(106, 20, 0.04);
  EXPECT_EQ(CellOfLaunches(base, diff).verdict(), v1::VERDICT_SLOWER);
  const v1::Cell cell = CellOfFiles(Samples("b", base), Samples("b", diff), "launch_spread: 0");
  EXPECT_EQ(cell.basis(), v1::BASIS_SAMPLES);
  EXPECT_EQ(cell.verdict(), v1::VERDICT_SAME);
  EXPECT_TRUE(cell.inconclusive());
}

TEST(Verdict, AllocationIsComparedExactlyAndZeroNeverDivides) {
  const auto of = [](double base, double diff) {
    return CellOfFiles(Launches("b", {base}, "allocated", "B"),
                       Launches("b", {diff}, "allocated", "B"));
  };
  EXPECT_EQ(of(0, 24).verdict(), v1::VERDICT_SLOWER);
  EXPECT_FALSE(of(0, 24).has_ratio());
  EXPECT_EQ(of(24, 0).verdict(), v1::VERDICT_FASTER);
  EXPECT_EQ(of(0, 0).verdict(), v1::VERDICT_SAME);
  EXPECT_EQ(of(0, 0).ratio(), 1);
  EXPECT_EQ(of(100, 105).verdict(), v1::VERDICT_SAME);
  EXPECT_EQ(of(100, 106).verdict(), v1::VERDICT_SLOWER);
}

TEST(Verdict, PairingCancelsDriftThatHidesAChange) {
  const Values base = Around(100, 12, 0.5);
  Values diff = base;
  for (double& value : diff) value *= 1.1;
  PairedRun run;
  run.AddJob("m");
  run.AddRounds(base, diff);
  EXPECT_EQ(run.Matrix().rows(0).cells(0).verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(run.Matrix().rows(0).cells(0).basis(), v1::BASIS_ROUNDS);
  EXPECT_EQ(CellOfLaunches(base, diff).verdict(), v1::VERDICT_SAME);
}

TEST(Verdict, UnderSixRoundsNothingIsConclusive) {
  for (const size_t rounds : {5, 6}) {
    PairedRun run;
    run.AddJob("m");
    run.AddRounds(Around(100, rounds), Around(200, rounds));
    EXPECT_EQ(run.Matrix().rows(0).cells(0).verdict(),
              rounds == 5 ? v1::VERDICT_UNKNOWN : v1::VERDICT_SLOWER);
  }
}

TEST(Verdict, SwappingTheSidesInvertsRatiosAndVerdicts) {
  std::mt19937 random(7);
  const auto values = [&](double centre) {
    Values all(1 + random() % 15);
    const bool coarse = random() % 4 == 0;
    for (double& value : all) {
      value = centre * std::lognormal_distribution<double>(0, 0.05)(random);
      if (coarse) value = std::floor(value);
    }
    return all;
  };
  std::set<v1::Verdict> seen;
  for (int trial = 0; trial < 2000; ++trial) {
    const double centre = std::pow(10, random() % 4);
    const auto make = [&](double at) {
      return trial % 2 == 0 ? Samples("b", values(at)) : Launches("b", values(at));
    };
    auto first = make(centre);
    auto second = make(centre * std::uniform_real_distribution<double>(0.6, 1.6)(random));
    if (trial % 7 == 0) first.direction = second.direction = formats::Direction::kUnknown;
    const std::string options = trial % 5 == 0 ? "threshold { nanoseconds: 5 }" : "";
    const v1::Cell forth = CellOfFiles(first, second, options);
    const v1::Cell back = CellOfFiles(second, first, options);
    v1::Verdict opposite = forth.verdict();
    if (forth.verdict() == v1::VERDICT_SLOWER) opposite = v1::VERDICT_FASTER;
    if (forth.verdict() == v1::VERDICT_FASTER) opposite = v1::VERDICT_SLOWER;
    ASSERT_EQ(back.verdict(), opposite) << trial;
    ASSERT_EQ(back.inconclusive(), forth.inconclusive()) << trial;
    ASSERT_EQ(back.has_ratio(), forth.has_ratio()) << trial;
    ASSERT_NEAR(forth.ratio() * back.ratio(), forth.has_ratio() ? 1 : 0, 1e-9) << trial;
    ASSERT_NEAR(forth.ratio_low() * back.ratio_high(), forth.has_ratio_low() ? 1 : 0, 1e-9)
        << trial;
    seen.insert(forth.verdict());
  }
  EXPECT_EQ(seen.size(), 5);
}

v1::Cell Compatible(const Values& base, const Values& diff) {
  return CellOfFiles(Samples("b", base), Samples("b", diff), "results_comparer: true");
}

TEST(ResultsComparer, GivesTheRatioOfMediansAndNoInterval) {
  const v1::Cell cell = Compatible({100, 101, 102, 103, 150}, {120, 121, 122, 123, 124, 125, 126});
  EXPECT_DOUBLE_EQ(cell.ratio(), 102.0 / 123);
  EXPECT_FALSE(cell.has_ratio_low());
  EXPECT_EQ(Compatible(Around(100), Around(110)).verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(Compatible(Around(110), Around(100)).verdict(), v1::VERDICT_FASTER);
  EXPECT_EQ(Compatible(Around(100), Around(105)).verdict(), v1::VERDICT_SAME);
}

TEST(ResultsComparer, NeedsThreeSamplesASideAndFiveOnOne) {
  EXPECT_EQ(Compatible(Around(100, 2), Around(200, 9)).verdict(), v1::VERDICT_UNKNOWN);
  EXPECT_EQ(Compatible(Around(100, 4), Around(200, 4)).verdict(), v1::VERDICT_UNKNOWN);
  EXPECT_EQ(Compatible(Around(100, 3), Around(200, 5)).verdict(), v1::VERDICT_SLOWER);
  EXPECT_EQ(Compatible({1, 2}, {1, 2}).verdict(), v1::VERDICT_SAME);
}

v1::Verdict AtNoThreshold(const Values& base, const Values& diff, const std::string& noise = "0") {
  return CellOfFiles(Samples("b", base), Samples("b", diff),
                     "results_comparer: true threshold { relative: 0 } noise { nanoseconds: " +
                         noise + " }")
      .verdict();
}

TEST(ResultsComparer, TestsExactlyUpToSixtyFiveSamplesInAll) {
  // Each pair is significant by the normal approximation, and not by the exact test.
  Values base(62);
  std::iota(base.begin(), base.end(), 0);
  EXPECT_EQ(AtNoThreshold(base, {47.5, 48.5, 48.5}), v1::VERDICT_SAME);
  base.push_back(62);
  EXPECT_EQ(AtNoThreshold(base, {48.5, 48.5, 49.5}), v1::VERDICT_SLOWER);
}

TEST(ResultsComparer, ValuesThatDifferOnlyByRoundingAreTied) {
  EXPECT_EQ(AtNoThreshold(Values(5, 0.6), Values(5, 0.9), "0.3"), v1::VERDICT_NOISE);
}

TEST(ResultsComparer, TimesOfZeroHaveNoRatio) {
  const v1::Cell cell = Compatible(Values(5, 0), Values(6, 0));
  EXPECT_EQ(cell.verdict(), v1::VERDICT_SAME);
  EXPECT_FALSE(cell.has_ratio());
}

TEST(ResultsComparer, CountsModesThatAreTwoPercentApart) {
  const auto m_value = [](size_t count, double first, size_t others, double second) {
    Values values(count, first);
    values.insert(values.end(), others, second);
    return statistics::AdaptiveMValue(values);
  };
  EXPECT_EQ(m_value(6, 100, 6, 120), 4);
  EXPECT_EQ(m_value(8, 100, 4, 120), 3);
  EXPECT_EQ(m_value(6, 1000, 6, 1010), 2);
  EXPECT_EQ(m_value(6, 0, 6, 0), 2);
  EXPECT_EQ(m_value(6, 100, 5, 120), std::nullopt);
}

TEST(ResultsComparer, FewSamplesAreIdenticalOnlyInTheSameOrder) {
  EXPECT_EQ(Compatible({1, 2, 3}, {3, 2, 1}).verdict(), v1::VERDICT_UNKNOWN);
}

TEST(ResultsComparer, GivesTheModesOfTheBaseIfItHasSeveralAndElseOfTheDiff) {
  const auto with_slow = [](size_t count) {
    Values values(12, 100);
    std::fill_n(values.begin(), count, 120);
    return Samples("b", values);
  };
  const std::string options = "results_comparer: true modality: true";
  EXPECT_EQ(CellOfFiles(with_slow(4), with_slow(6), options).m_value(), 3);
  EXPECT_EQ(CellOfFiles(with_slow(0), with_slow(6), options).m_value(), 4);
}

TEST(ResultsComparer, NoiseHasNoRatio) {
  const v1::Cell cell = Compatible(Around(0.1), Around(0.3));
  EXPECT_EQ(cell.verdict(), v1::VERDICT_NOISE);
  EXPECT_FALSE(cell.has_ratio());
}

}  // namespace
}  // namespace perflab::test
