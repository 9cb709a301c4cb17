#include <random>

#include "analyzer/detect/steps.h"
#include "analyzer/statistics/welch_t_test.h"
#include "tests/support/table.h"

namespace perflab::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<size_t> ClearStarts(const std::vector<double>& values,
                                const detect::Floors& floors = {.relative = 0.05, .noise = 0.3}) {
  std::vector<size_t> starts;
  for (const detect::Step& step : detect::FindSteps(values, floors)) {
    if (step.IsClear()) starts.push_back(step.start);
  }
  return starts;
}

// A hundred points with 1% of noise.
std::vector<double> Noisy(const std::function<double(int)>& level, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<double> values(100);
  for (int at = 0; at < 100; ++at)
    values[at] = level(at) * std::normal_distribution(1.0, 0.01)(random);
  return values;
}

TEST(Detect, FindsStepsBothWaysCloseTogetherAndInTheLastPoints) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto level = [](int at) {
      return at < 40 ? 100 : (at < 46 ? 130 : (at < 97 ? 80 : 122));
    };
    EXPECT_THAT(ClearStarts(Noisy(level, seed)), ElementsAre(40, 46, 97)) << seed;
  }
}

TEST(Detect, SpikesFlipFlopAndDriftAreNoSteps) {
  std::mt19937 random(1);
  EXPECT_THAT(ClearStarts(Noisy([](int at) { return at % 33 < 2 ? 300 : 100; })), IsEmpty());
  EXPECT_THAT(ClearStarts(Noisy([&](int) { return random() % 3 == 0 ? 130 : 100; })), IsEmpty());
  EXPECT_THAT(ClearStarts(Noisy([](int at) { return 100 + 0.3 * at; })), IsEmpty());
  EXPECT_THAT(ClearStarts(Noisy(
                  [&](int at) { return (random() % 4 == 0 ? 120 : 100) * (at < 60 ? 1 : 2); })),
              ElementsAre(60));
}

TEST(Detect, TheNoiseFloorHidesTinyTimesButNotTheirGrowth) {
  EXPECT_THAT(ClearStarts(Noisy([](int at) { return at < 50 ? 0.14 : 0.3; })), IsEmpty());
  EXPECT_THAT(ClearStarts(Noisy([](int at) { return at < 50 ? 0.14 : 3.91; })), ElementsAre(50));
}

TEST(Detect, AnyFiniteValuesAreSafe) {
  std::mt19937 random(1);
  const std::vector<double> odd = {0, -1, 1, 1e-300, 1e300, -1e300, 5};
  for (size_t size = 0; size < 400; size += 1 + size / 8) {
    std::vector<double> values(size);
    for (size_t at = 0; at < size; ++at)
      values[at] = at > 0 && random() % 5 > 0 ? values[at - 1] : odd[random() % odd.size()];
    for (const detect::Step& step : detect::FindSteps(values, {})) {
      EXPECT_TRUE(step.begin < step.start && step.start < step.end && step.end <= size);
      EXPECT_TRUE(std::isfinite(step.evidence));
    }
  }
}

TEST(Detect, ScoresOnRealNoiseWithKnownSteps) {
  SKIP_WITHOUT_REAL_DATA();
  std::map<std::string, std::vector<double>> series;
  for (TableRow& row : SimpleTable(RealData() / "histories/series.csv"))
    series[row["benchmark"]].push_back(std::stod(row["value"]));
  std::map<std::string, std::vector<size_t>> found;
  size_t reported = 0;
  for (const auto& [name, values] : series)
    reported += (found[name] = ClearStarts(values, {.relative = 0.03, .noise = 0.3})).size();
  std::vector<TableRow> truth = SimpleTable(RealData() / "histories/truth.csv");
  double matched = 0;
  for (TableRow& row : truth) {
    std::vector<size_t>& starts = found[row["benchmark"]];
    const auto near = std::ranges::find_if(starts, [&](size_t start) {
      return std::abs(static_cast<int>(start) - std::stoi(row["revision"])) <= 2;
    });
    if (near == starts.end()) continue;
    starts.erase(near);
    ++matched;
  }
  EXPECT_GE(2 * matched / static_cast<double>(reported + truth.size()), 0.965);
}

TEST(Detect, TheTCheckGivesThePublishedFigures) {
  SKIP_WITHOUT_REAL_DATA();
  std::vector<TableRow> rows = SimpleTable(RealData() / "seed-figures/t-checks.csv");
  ASSERT_EQ(rows.size(), 12);
  for (TableRow& row : rows) {
    const auto side = [&](const std::string& name) {
      return statistics::Moments{std::stod(row["mean_" + name]), std::stod(row["variance_" + name]),
                                 std::stod(row["n_" + name])};
    };
    const statistics::TTestResult check = statistics::WelchTTest(side("before"), side("after"));
    EXPECT_NEAR(check.t, std::stod(row["t"]), 1e-9);
    EXPECT_NEAR(check.critical, std::stod(row["t_critical"]), 1e-9);
    EXPECT_NEAR(check.relative_change, std::stod(row["relative_change"]), 1e-9);
  }
}

}  // namespace

}  // namespace perflab::test
