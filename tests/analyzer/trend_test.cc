#include "analyzer/history/trend.h"

#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

v1::Trend TrendIn(const TrackedProject& project) {
  return Must(analyzer::TrendOf(project.stored, project.tracked.config()));
}

TEST(Trend, IsTheGeometricMeanOfSpeedsOverTheLastRevisions) {
  TrackedProject project(2, 2);
  project.Measure(0, 80, [](int benchmark, int /*machine*/, int revision) {
    return (revision >= 10 ? 3 : 1) * (benchmark == 0 && revision >= 60 ? 400 : 100);
  });
  const v1::Trend trend = TrendIn(project);
  ASSERT_EQ(trend.ratios_size(), 50);
  EXPECT_EQ(trend.revisions(0).id(), "30");
  EXPECT_DOUBLE_EQ(trend.ratios(29), 1);
  EXPECT_NEAR(trend.ratios(30), 0.5, 1e-6);
  EXPECT_NEAR(trend.ratios(49), 0.5, 1e-6);
}

TEST(Trend, DoesNotMoveWhenBenchmarksComeAndGoOrAMachineChanges) {
  TrackedProject project(3, 2);
  const auto value = [](double speed) {
    return [speed](int benchmark, int machine, int revision) -> std::optional<double> {
      if (benchmark == 1 ? revision < 5 : (benchmark == 2 && revision > 12)) return std::nullopt;
      if (machine == 1 && revision % 3 != 0) return std::nullopt;
      return (benchmark + 1) * (machine + 1) * 100 / speed;
    };
  };
  project.circumstances.mutable_facts()->set_processor("slow");
  project.Measure(0, 10, value(1));
  project.circumstances.mutable_facts()->set_processor("twice as fast");
  project.Measure(10, 20, value(2));
  EXPECT_THAT(TrendIn(project).ratios(),
              testing::AllOf(testing::SizeIs(20), testing::Each(testing::DoubleEq(1))));
}

TEST(Trend, RisesWithARateAndSaysHowManyBenchmarksItIsOf) {
  TrackedProject project(1200);
  project.shape = Proto<v1::Subject>(
      "metric: 'throughput' unit: 'req/s' direction: DIRECTION_HIGHER_IS_BETTER");
  EXPECT_TRUE(TrendIn(project).ratios().empty());
  project.Measure(0, 2, [](int, int, int revision) { return 100 + 10 * revision; });
  const v1::Trend trend = TrendIn(project);
  EXPECT_NEAR(trend.ratios(1), 1.1, 1e-6);
  EXPECT_EQ(trend.metric(), "");
  EXPECT_EQ(std::pair(trend.subjects(), trend.all_subjects()), std::pair(400U, 1200U));
}

}  // namespace
}  // namespace perflab::test
