// Histories that are longer than what detection holds.
#include "absl/strings/match.h"
#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

const std::map<int, double>& ThreeYears() {
  static const std::map<int, double> levels = {
      {40, 1.3}, {118, 1.6}, {300, 1.3}, {420, 0.8}, {590, 1}};
  return levels;
}

TEST(Windows, ALongHistoryGivesTheSameAlertsAtOnceAsARevisionAtATime) {
  const auto expected = ElementsAre(
      StartsWith("recovered regression at 40 in 4"), StartsWith("recovered regression at 118 in 4"),
      StartsWith("open improvement at 420 in 4"), StartsWith("open regression at 590 in 4"));
  TrackedProject at_once(2, 2);
  at_once.Measure(0, 600, Levels(ThreeYears()));
  EXPECT_THAT(at_once.Summaries(), expected);
  EXPECT_EQ(at_once.alerts.at(1).finding().fix().last(), "300");

  TrackedProject in_turn(2, 2);
  for (int from = 0; from < 600; from += 50) {
    in_turn.MeasureEach(from, from + 50, Levels(ThreeYears()));
    in_turn.Restart();
  }
  EXPECT_THAT(in_turn.Summaries(), expected);
}

TEST(Windows, AStepThatArrivesWithItsFixIsNeverSavedAsOpen) {
  TrackedProject project(1);
  project.Measure(0, 500, Levels({{20, 1.4}, {450, 1}}));
  EXPECT_THAT(project.saved_states, ElementsAre(v1::Alert::STATE_RECOVERED));
}

TEST(Windows, RevisionsThatJoinTheLineWithoutNewPointsAreJudged) {
  for (const bool at_the_end : {true, false}) {
    TrackedProject project(1);
    project.Measure(0, 400, Levels({{100, 1.4}}));
    // It is as if only some had been on the branch.
    project.alerts.clear();
    auto& revisions = project.stored.revisions;
    const auto all = revisions;
    revisions.erase(revisions.find(10), at_the_end ? revisions.end() : revisions.find(399));
    project.Detect();
    revisions = all;
    project.Restart();
    project.Detect();
    EXPECT_THAT(project.Summaries(), testing::Contains(StartsWith("open regression at 100")));
  }
}

TEST(Windows, ASeriesThatEndedLongAgoIsNotReadAndKeepsItsAlert) {
  TrackedProject project(2);
  project.Measure(0, 500, [](int benchmark, int machine, int revision) -> std::optional<double> {
    if (benchmark == 1 && revision >= 40) return std::nullopt;
    return Levels({{20, benchmark == 1 ? 2 : 1}})(benchmark, machine, revision);
  });
  project.stored.points_read = 0;
  project.Restart();
  project.Detect();
  EXPECT_EQ(project.stored.points_read, analyzer::kWindowPoints);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20")));
}

TEST(Windows, NoStepFallsBetweenTwoSegments) {
  for (int step = 110; step < 260; step += 3) {
    TrackedProject project(1);
    project.Measure(0, 330, Levels({{step, 1.3}}));
    EXPECT_THAT(project.Summaries(),
                ElementsAre(StartsWith(absl::StrCat("open regression at ", step, " "))));
  }
}

TEST(Windows, WhatARevisionAndARestartReadDoesNotGrowWithTheHistory) {
  for (const int length : {200, 400}) {
    TrackedProject project(3, 2);
    project.Measure(0, length, Levels({}));
    project.stored.points_read = 0;
    project.Measure(length, length + 1, Levels({}));
    EXPECT_EQ(std::exchange(project.stored.points_read, 0), 6);
    project.Restart();
    project.Detect();
    EXPECT_EQ(project.stored.points_read, 6 * analyzer::kWindowPoints);
  }
}

TEST(Windows, LatePointsReopenOnlyTheirOwnSegment) {
  TrackedProject project(1);
  const auto value = Levels({{105, 1.4}});
  project.Measure(0, 100, value);
  project.Measure(110, 400, value);
  EXPECT_EQ(project.alerts.at(0).finding().range().base(), "99");
  project.stored.points_read = 0;
  project.Measure(100, 110, value);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 105 in 1")));
  EXPECT_EQ(project.alerts[0].finding().range().base(), "104");
  EXPECT_LE(project.stored.points_read, 200);
}

TEST(Windows, AStepThatLatePointsRevealIsFollowedToItsFix) {
  TrackedProject project(1);
  const auto value = Levels({{30, 1.4}, {300, 1}});
  project.Measure(40, 400, value);
  project.Measure(0, 40, value);
  EXPECT_THAT(project.Summaries(), testing::Contains(StartsWith("recovered regression at 30")));
}

std::vector<std::string> AlertsNotWithdrawn(const TrackedProject& project) {
  std::vector<std::string> summaries = project.Summaries();
  std::erase_if(summaries, [](const std::string& one) { return one.starts_with("withdrawn"); });
  return summaries;
}

TEST(Windows, ThePartsOfAHistoryGiveTheSameAlertsInAnyOrder) {
  const auto value = [](int benchmark, int machine, int revision) {
    return (benchmark == 0 ? Levels({{60, 1.25}, {300, 1}}) : Levels({{90, 1.25}}))(
        benchmark, machine, revision);
  };
  for (const int benchmarks : {1, 2}) {
    std::vector<std::string> expected = {"recovered regression at 60 in 1: linux-x64",
                                         "open regression at 90 in 1: linux-x64"};
    expected.resize(benchmarks);
    std::vector<std::pair<int, int>> parts = {{0, 50}, {50, 100}, {100, 150}, {150, 400}};
    do {
      TrackedProject project(benchmarks);
      for (const auto& [from, to] : parts) project.Measure(from, to, value);
      EXPECT_THAT(AlertsNotWithdrawn(project), testing::UnorderedElementsAreArray(expected))
          << testing::PrintToString(parts);
    } while (std::ranges::next_permutation(parts).found);
  }
}

TEST(Windows, AMachineThatReportsLateJoinsARecoveredAlertAndOpensItOnlyIfItNeverCameBack) {
  for (const bool came_back : {true, false}) {
    TrackedProject project(1, 2);
    for (const int reporting : {0, 1}) {
      project.Measure(0, 400, [&](int benchmark, int machine, int revision) {
        const double last = machine == 0 || came_back ? 1 : 1.25;
        return machine == reporting
                   ? Levels({{60, 1.25}, {300, last}})(benchmark, machine, revision)
                   : std::nullopt;
      });
    }
    EXPECT_THAT(project.Summaries(),
                ElementsAre(StartsWith(came_back ? "recovered regression at 60 in 2"
                                                 : "open regression at 60 in 2")));
    EXPECT_EQ(absl::StrContains(project.alerts[0].DebugString(), "opened it again"), !came_back);
  }
}

TEST(Windows, NewRulesLeaveAnAlertWithADistantFixAsItIs) {
  TrackedProject project(1);
  project.Measure(0, 600, Levels({{60, 1.25}, {400, 1}}));
  project.Detect(/*new_rules=*/true);
  EXPECT_THAT(project.saved_states, ElementsAre(v1::Alert::STATE_RECOVERED));
}

TEST(Windows, ASparseSeriesHasAWindowOfItsOwnPoints) {
  TrackedProject project(2);
  project.MeasureEach(
      0, 400, [](int benchmark, int machine, int revision) -> std::optional<double> {
        if (benchmark == 1 && revision % 36 != 0) return std::nullopt;
        return Levels({{250, benchmark == 1 ? 2 : 1}})(benchmark, machine, revision);
      });
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 217 to 252 in 1")));
}

TEST(Windows, ASettledAlertStaysOpenAndFollowsMutesAndForcePushes) {
  TrackedProject project(1);
  project.MeasureEach(0, 300, Levels({{20, 1.4}}));
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20")));
  EXPECT_EQ(project.alerts[0].events_size(), 1);
  project.tracked.add_mutes()->set_benchmarks("*");
  project.Detect();
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("withdrawn")));
  project.tracked.clear_mutes();
  project.Detect(/*new_rules=*/true);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20")));
  project.stored.revisions.erase(project.stored.revisions.find(10), project.stored.revisions.end());
  project.Detect();
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("withdrawn")));
}

TEST(Windows, ASettledAlertRecoversInPartsUnlessItWasAccepted) {
  const auto value = [](int benchmark, int machine, int revision) {
    return Levels({{20, 1.4}, {benchmark == 0 ? 200 : 380, 1}})(benchmark, machine, revision);
  };
  TrackedProject project(2);
  project.MeasureEach(0, 370, value);
  ASSERT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20 in 2")));
  EXPECT_EQ(project.alerts[0].finding().recovered(), 1);
  project.MeasureEach(370, 400, value);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("recovered regression at 20 in 2")));

  TrackedProject accepted(1);
  accepted.Measure(0, 190, value);
  accepted.alerts.at(0).set_state(v1::Alert::STATE_ACCEPTED);
  accepted.MeasureEach(190, 210, value);
  EXPECT_THAT(accepted.Summaries(),
              ElementsAre(StartsWith("accepted"), StartsWith("open improvement at 200")));
}

TEST(Windows, ASettledAlertOpensAgainIfItsFixLeavesTheBranch) {
  TrackedProject project(1);
  project.MeasureEach(0, 310, Levels({{20, 1.4}, {300, 1}}));
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("recovered regression at 20")));
  project.stored.revisions.erase(project.stored.revisions.find(299),
                                 project.stored.revisions.end());
  project.Measure(400, 405, Levels({{20, 1.4}}));
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20")));
}

TEST(Windows, CreepTooSlowForTheWindowIsRaisedOnce) {
  TrackedProject project(1, 2);
  for (int from = 0; from < 900; from += 20) {
    project.Measure(from, from + 20, [](int benchmark, int machine, int revision) {
      return Levels({})(benchmark, machine, revision).value_or(0) * std::pow(1.0002, revision);
    });
  }
  ASSERT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression")));
  EXPECT_TRUE(project.alerts[0].finding().creep());
}

// The F1 of the alerts and fixes of the real histories, each in a project of its own.
double ScoreOfAlerts(int revisions_at_a_time) {
  std::map<std::string, std::vector<double>> series;
  for (TableRow& row : SimpleTable(RealData() / "histories/series.csv"))
    series[row["benchmark"]].push_back(std::stod(row["value"]));
  std::map<std::string, std::set<int>> found;
  size_t reported = 0;
  for (const auto& [name, values] : series) {
    TrackedProject project(1, 1, "[alerts]\nthreshold = '3%'");
    const std::vector<double>& own = values;
    const auto size = static_cast<int>(own.size());
    for (int from = 0; from < size; from += revisions_at_a_time) {
      project.Measure(from, std::min(size, from + revisions_at_a_time),
                      [&](int, int, int revision) { return own[revision]; });
    }
    for (const v1::Alert& alert : project.alerts) {
      if (alert.state() == v1::Alert::STATE_WITHDRAWN || alert.finding().creep()) continue;
      const v1::Range& range = alert.finding().range();
      // A step that fixes one alert and goes further is another's too, and counts once.
      std::erase_if(found[name], [&](int fix) {
        return fix >= std::stoi(range.first()) && fix <= std::stoi(range.last());
      });
      found[name].insert(std::stoi(range.last()));
      if (alert.finding().has_fix()) found[name].insert(std::stoi(alert.finding().fix().last()));
    }
    reported += found[name].size();
  }
  std::vector<TableRow> truth = SimpleTable(RealData() / "histories/truth.csv");
  double matched = 0;
  for (TableRow& row : truth) {
    std::set<int>& starts = found[row["benchmark"]];
    const auto near = starts.lower_bound(std::stoi(row["revision"]) - 2);
    if (near == starts.end() || *near > std::stoi(row["revision"]) + 2) continue;
    starts.erase(near);
    ++matched;
  }
  const double score = 2 * matched / static_cast<double>(reported + truth.size());
  std::cout << "F1 " << score << ", of " << reported << " steps reported\n";
  return score;
}

TEST(Windows, RealHistoriesScoreAsTheyDoWhenFittedWhole) {
  SKIP_WITHOUT_REAL_DATA();
  // The scores of detection without windows.
  EXPECT_GE(ScoreOfAlerts(1000), 0.9437);
  EXPECT_GE(ScoreOfAlerts(1), 0.8787);
}

}  // namespace
}  // namespace perflab::test
