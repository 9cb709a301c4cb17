// The counterparts, on simulated noise, of the tests that need the real data. The bounds are
// theirs.
#include <algorithm>
#include <functional>

#include "analyzer/detect/steps.h"
#include "analyzer/statistics/descriptive.h"
#include "tests/analyzer/seeded_noise.h"
#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

TEST(SeededRates, AnUnchangedProgramSeldomGetsAVerdict) {
  const VerdictRates adaptive = ReplayVerdicts(SeededNoise(), 1, 0, 1200);
  EXPECT_LE(adaptive.Share(adaptive.slower + adaptive.faster), 0.003);
  EXPECT_GE(adaptive.Share(adaptive.covered), 0.95);
  const VerdictRates fixed = ReplayVerdicts(SeededNoise(), 1, 20, 1200);
  EXPECT_LE(fixed.Share(fixed.slower + fixed.faster), 0.02);
}

TEST(SeededRates, ATenPercentSlowdownIsFoundInFewRounds) {
  const VerdictRates rates = ReplayVerdicts(SeededNoise(), 1.1, 0, 1200);
  EXPECT_GE(rates.Share(rates.slower), 0.98);
  EXPECT_EQ(rates.faster, 0);
  EXPECT_LT(rates.Share(rates.rounds), 34);
}

TEST(SeededRates, BisectionNamesTheRightCommitOrNobody) {
  const BisectRates step = ReplayBisections(SeededNoise(), 1.1, 300);
  EXPECT_GE(step.right, 294);
  EXPECT_LE(step.wrong, 1);
  EXPECT_LE(step.launches, 250 * 300);
  EXPECT_EQ(ReplayBisections(SeededNoise(), 1, 300).wrong, 0);
}

// Each series replays one benchmark's launches in order, from a start of its own.
TrackedProject::Value SeededSeries() {
  return [noise = SeededNoise()](int benchmark, int machine, int revision) {
    const Recording& launches = noise[benchmark % noise.size()];
    const size_t start = size_t{7919} * benchmark + size_t{104'729} * machine;
    return statistics::Median(launches[(start + revision) % launches.size()]);
  };
}

TEST(SeededRates, AThousandUnchangedBenchmarksRaiseAtMostOneAlertInAHundredRevisions) {
  TrackedProject project(1000, 6);
  const TrackedProject::Value value = SeededSeries();
  for (int revision = 0; revision < 100; revision += 10)
    project.Measure(revision, revision + 10, value);
  EXPECT_LE(std::ranges::count(project.alerts, v1::Alert::KIND_REGRESSION, &v1::Alert::kind), 1);
}

TEST(SeededRates, OneCauseInFortyBenchmarksIsOneAlert) {
  TrackedProject project(100, 6);
  const TrackedProject::Value noise = SeededSeries();
  project.Measure(0, 360, [&](int benchmark, int machine, int revision) -> std::optional<double> {
    if (revision % 6 != machine) return std::nullopt;
    const bool slowed = benchmark < 40 && revision >= 250;
    return *noise(benchmark, machine, revision / 6) * (slowed ? 1.25 : 1);
  });
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre(testing::StartsWith("open regression at 250 in")));
}

using StepFinder = std::function<std::vector<size_t>(const std::vector<double>& values)>;

// A step counts as found if one is reported within two points of it.
double F1OnSeededHistories(const StepFinder& find) {
  double matched = 0;
  double reported_and_true = 0;
  for (const SeededHistory& history : SeededHistories(150)) {
    const std::vector<size_t> found = find(history.values);
    reported_and_true += static_cast<double>(found.size() + history.steps.size());
    for (const size_t step : history.steps) {
      const auto is_near = [&](size_t start) { return start + 2 >= step && start <= step + 2; };
      if (std::ranges::any_of(found, is_near)) ++matched;
    }
  }
  return 2 * matched / reported_and_true;
}

TEST(SeededRates, DetectionFindsKnownSteps) {
  const StepFinder whole_series = [](const std::vector<double>& values) {
    std::vector<size_t> starts;
    for (const detect::Step& step : detect::FindSteps(values, {.relative = 0.03, .noise = 0.3})) {
      if (step.IsClear()) starts.push_back(step.start);
    }
    return starts;
  };
  EXPECT_GE(F1OnSeededHistories(whole_series), 0.965);
}

TEST(SeededRates, AlertsFindKnownStepsARevisionAtATime) {
  const StepFinder alerts = [](const std::vector<double>& values) {
    TrackedProject project(1, 1, "[alerts]\nthreshold = '3%'");
    project.MeasureEach(0, static_cast<int>(values.size()),
                        [&](int, int, int revision) { return values[revision]; });
    std::vector<size_t> starts;
    for (const v1::Alert& alert : project.alerts) {
      if (alert.state() != v1::Alert::STATE_WITHDRAWN)
        starts.push_back(std::stoul(alert.finding().range().last()));
    }
    return starts;
  };
  EXPECT_GE(F1OnSeededHistories(alerts), 0.8787);
}

}  // namespace
}  // namespace perflab::test
