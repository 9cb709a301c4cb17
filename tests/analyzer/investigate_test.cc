#include <cmath>
#include "absl/strings/numbers.h"
#include "tests/analyzer/recorded_lab.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

using Steps = std::map<int, double>;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

const Recording& Quiet() {
  static const Recording noise = MadeUpNoise(0.01);
  return noise;
}

double After(const Steps& steps, const std::string& commit) {
  double cost = 1;
  for (const auto& [at, factor] : steps) cost *= std::stoi(commit) >= at ? factor : 1;
  return cost;
}

RecordedLab LabWith(const Steps& steps, const std::set<int>& broken = {}) {
  return {Quiet(), 1,
          [=](const std::string& commit, const auto&...) -> std::optional<double> {
            if (broken.contains(std::stoi(commit))) return std::nullopt;
            return After(steps, commit);
          },
          64};
}

// "20" for a culprit, and "19-22" for a range.
std::vector<std::string> Named(const v1::Conclusion& conclusion) {
  std::vector<std::string> named;
  for (const v1::Change& change : conclusion.changes()) {
    named.push_back(change.has_culprit() ? change.culprit().id()
                                         : change.range().first() + "-" + change.range().last());
  }
  return named;
}

TEST(Adaptive, OnlyUndecidedBenchmarksGetMoreRoundsAndABudgetEndsThem) {
  const Recording noise = MadeUpNoise(0.04);
  RecordedLab lab(noise, 1, [](const std::string& commit, const std::string& benchmark, uint32_t) {
    return commit == "0" ? 1 : (benchmark == "clear" ? 2 : 1.09);
  });
  lab.benchmarks = {"clear", "close"};
  lab.paced = false;
  lab.launch_time = absl::Seconds(1);
  v1::RunRequest request = lab.Request();
  const v1::Matrix sure = lab.Measure(request).second;
  EXPECT_EQ(sure.rows(0).cells(0).base_count(), 8);
  EXPECT_GT(sure.rows(1).cells(0).base_count(), 12);
  EXPECT_EQ(sure.rows(1).cells(0).verdict(), v1::VERDICT_SLOWER);

  // Launches take a second: 32 to the first decision point, and 8 to the second.
  request.mutable_budget()->set_seconds(41);
  const v1::Cell cut_short = lab.Measure(request).second.rows(1).cells(0);
  EXPECT_EQ(cut_short.base_count(), 12);
  EXPECT_EQ(cut_short.verdict(), v1::VERDICT_SAME);
  EXPECT_TRUE(cut_short.inconclusive());
}

TEST(Adaptive, APacedJobKeepsToItsBudgetToo) {
  const Recording noise = MadeUpNoise(0.15);
  RecordedLab lab(noise, 1, [](const auto&...) { return 1; });
  lab.launch_time = absl::Seconds(1);
  v1::RunRequest request = lab.Request();
  EXPECT_GT(lab.Measure(request).second.rows(0).cells(0).base_count(), 12);
  request.mutable_budget()->set_seconds(25);
  const v1::Cell cut_short = lab.Measure(request).second.rows(0).cells(0);
  EXPECT_EQ(cut_short.base_count(), 12);
  EXPECT_TRUE(cut_short.inconclusive());
}

TEST(Adaptive, ACostlyBenchmarkThatCannotSettleIsGivenUpUnlessItsChangeIsLarge) {
  const Recording noise = MadeUpWideNoise(0.8);
  RecordedLab lab(noise, 1, [](const std::string& commit, const std::string& benchmark, uint32_t) {
    return commit != "0" && benchmark == "slowed" ? 2.5 : 1;
  });
  lab.benchmarks = {"slowed", "unchanged"};
  lab.launch_time = absl::Seconds(5);
  const v1::Matrix matrix = lab.Measure(lab.Request()).second;
  EXPECT_EQ(matrix.rows(0).cells(0).verdict(), v1::VERDICT_SLOWER);
  EXPECT_TRUE(matrix.rows(1).cells(0).inconclusive());
  EXPECT_LT(matrix.rows(1).cells(0).base_count(), 40);
}

TEST(Adaptive, AGateOverThousandsOfBenchmarksDoesNotFailByChance) {
  const Recording noise = MadeUpNoise(0.06);
  RecordedLab lab(noise, 1, [](const std::string& commit, const std::string& benchmark, uint32_t) {
    return commit != "0" && benchmark == "b" ? 1.5 : 1;
  });
  for (int at = 0; at < 2000; ++at) lab.benchmarks.push_back(absl::StrCat("same ", at));
  v1::RunRequest request = lab.Request();
  request.set_rounds(8);
  request.set_recheck(true);
  const v1::Matrix matrix = lab.Measure(request).second;
  const auto count = [&](const auto& holds) {
    return std::ranges::count_if(matrix.rows(),
                                 [&](const auto& row) { return holds(row.cells(0)); });
  };
  EXPECT_GT(count([](const v1::Cell& cell) { return cell.rechecked(); }), 10);
  EXPECT_EQ(count([](const v1::Cell& cell) { return cell.verdict() == v1::VERDICT_SLOWER; }), 1);
  EXPECT_EQ(matrix.rows(0).subject().benchmark(), "b");
}

TEST(Bisect, FindsEveryCommitOfALine) {
  for (int culprit = 1; culprit <= 64; ++culprit) {
    RecordedLab lab = LabWith({{culprit, 1.2}});
    const v1::Conclusion conclusion = lab.Investigate();
    ASSERT_THAT(Named(conclusion), ElementsAre(absl::StrCat(culprit)));
    EXPECT_NEAR(conclusion.changes(0).ratio(), 1 / 1.2, 0.02);
    EXPECT_THAT(lab.experiments,
                testing::Contains(absl::StrCat("verify ", culprit - 1, " ", culprit)));
    EXPECT_LE(lab.experiments.size(), 8);
  }
}

TEST(Bisect, NamesNobodyWhereNothingChanged) {
  const v1::Conclusion conclusion = LabWith({}).Investigate();
  EXPECT_EQ(conclusion.confirmation(), v1::CONFIRMATION_REFUTED);
  EXPECT_TRUE(conclusion.changes().empty());
}

TEST(Bisect, FindsSeveralCulpritsAndBlamesNoImprovement) {
  EXPECT_THAT(Named(LabWith({{7, 1.1}, {33, 2}, {34, 1.2}}).Investigate()),
              UnorderedElementsAre("7", "33", "34"));
  EXPECT_THAT(Named(LabWith({{10, 0.7}, {40, 1.6}}).Investigate()), ElementsAre("40"));
  EXPECT_THAT(Named(LabWith({{10, 1.6}, {40, 0.7}}).Investigate()), ElementsAre("10"));
  const v1::Conclusion gain = LabWith({{10, 0.7}}).Investigate();
  ASSERT_THAT(Named(gain), ElementsAre("10"));
  EXPECT_GT(gain.changes(0).ratio(), 1);
}

TEST(Bisect, GivesEachCulpritOneSizeAndSaysWhatIsLeft) {
  const v1::Conclusion conclusion = LabWith({{10, 1.2}, {40, 1.5}, {41, 1.03}}).Investigate();
  ASSERT_THAT(Named(conclusion), ElementsAre("10", "40"));
  const double whole = std::log(1.2 * 1.5 * 1.03);
  for (const auto& [at, factor] : Steps{{0, 1.2}, {1, 1.5}}) {
    const v1::Change& change = conclusion.changes(at);
    EXPECT_NEAR(change.ratio(), change.movements(0).before() / change.movements(0).after(), 1e-9);
    EXPECT_NEAR(change.share(), std::log(factor) / whole, 0.03);
    EXPECT_NEAR(change.unexplained(), std::log(1.03) / whole, 0.03);
  }
}

TEST(Bisect, TellsADriftFromAStepBesideIt) {
  Steps steps = {{56, 1.3}};
  for (int at = 9; at <= 40; ++at) steps[at] = 1.005;
  const v1::Conclusion conclusion = LabWith(steps).Investigate();
  ASSERT_EQ(conclusion.changes_size(), 2) << conclusion.DebugString();
  EXPECT_EQ(conclusion.changes(0).culprit().id(), "56");
  EXPECT_TRUE(conclusion.changes(1).drift());
}

TEST(Bisect, ADriftInNoiseIsReportedWholeAndASweepFindsOneThatAGainHides) {
  const Recording noise = MadeUpNoise(0.02);
  Steps steps;
  for (int at = 11; at <= 40; ++at) steps[at] = 1.01;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Steps own = steps;
    if (seed % 2 == 1) own[55] = 1 / After(steps, "64");
    RecordedLab lab(
        noise, seed, [&](const std::string& commit, const auto&...) { return After(own, commit); },
        64);
    v1::Investigation asked;
    asked.set_sweep(seed % 2 == 1);
    double found = 0;
    const v1::Conclusion conclusion = lab.Investigate(asked);
    for (const v1::Change& change : conclusion.changes()) {
      EXPECT_TRUE(change.drift()) << seed;
      found -= std::log(change.ratio());
    }
    EXPECT_GT(found / std::log(After(steps, "64")), 0.75) << seed;
  }
}

TEST(Bisect, StoredResultsSpareProbesAndCannotMislead) {
  for (const int step_in_history : {21, 50}) {
    RecordedLab lab = LabWith({{21, 1.2}});
    for (int at = 0; at <= 64; ++at)
      lab.history[absl::StrCat(at)] = at < step_in_history ? 700 + at % 3 : 840;
    EXPECT_THAT(Named(lab.Investigate()), ElementsAre("21"));
    EXPECT_EQ(lab.experiments.size() <= 4, step_in_history == 21);
  }
}

TEST(Bisect, FindsACulpritThatOnlyChangesDocumentsOrData) {
  RecordedLab lab = LabWith({{21, 1.2}});
  lab.documents = {"20", "21", "22"};
  lab.programs = [](const std::string& commit) { return std::stoi(commit) < 50 ? "old" : "new"; };
  EXPECT_THAT(Named(lab.Investigate()), ElementsAre("21"));
}

TEST(Bisect, ASweepFindsLossesThatGainsHideAndStepsOverBrokenCommits) {
  const Steps steps = {{10, 1.3}, {30, 1 / 1.3}, {40, 0.5}, {50, 1.2}};
  EXPECT_THAT(Named(LabWith(steps).Investigate()), testing::Not(testing::Contains("10")));
  EXPECT_THAT(Named(LabWith(steps, {5, 6}).Investigate(Proto<v1::Investigation>("sweep: true"))),
              ElementsAre("10", "50"));
}

TEST(Bisect, SurvivesAWrongStep) {
  for (size_t wrong = 2; wrong <= 7; ++wrong) {
    RecordedLab lab(
        Quiet(), 1,
        [&](const std::string& commit, const auto&...) {
          const double truth = After({{21, 1.2}}, commit);
          const bool lies =
              lab.experiments.size() == wrong && lab.experiments.back().ends_with(" " + commit);
          return lies ? 1.2 / truth : truth;
        },
        64);
    EXPECT_THAT(Named(lab.Investigate()), ElementsAre("21")) << wrong;
  }
}

TEST(Bisect, SkipsBrokenCommitsAndGivesARangeIfTheyHideTheCulprit) {
  EXPECT_THAT(Named(LabWith({{21, 1.2}}, {16, 24, 31, 32, 33}).Investigate()), ElementsAre("21"));
  const v1::Conclusion hidden = LabWith({{21, 1.2}}, {20, 21, 22}).Investigate();
  ASSERT_THAT(Named(hidden), ElementsAre("20-23"));
  EXPECT_EQ(hidden.changes(0).reason(), "3 commits in it failed to build or run");
  EXPECT_EQ(LabWith({{21, 1.2}}, {64}).Investigate().confirmation(), v1::CONFIRMATION_IMPOSSIBLE);
}

TEST(Bisect, GivesARangeAndTheReasonWhereItCannotDecide) {
  Steps creep;
  for (int at = 33; at <= 48; ++at) creep[at] = 1.01;
  const v1::Conclusion spread = LabWith(creep).Investigate();
  ASSERT_EQ(spread.changes_size(), 1);
  const v1::Change& drift = spread.changes(0);
  EXPECT_TRUE(drift.drift() && !drift.has_culprit());
  EXPECT_THAT(drift.reason(), testing::HasSubstr("spread over several commits"));
  EXPECT_NEAR(std::stoi(drift.range().first()), 33, 3);
  EXPECT_NEAR(std::stoi(drift.range().last()), 48, 3);
  EXPECT_LT(drift.unexplained(), 0.2);
  RecordedLab poor = LabWith({{21, 1.2}});
  poor.most_experiments = 3;
  const v1::Conclusion stopped = poor.Investigate();
  ASSERT_THAT(Named(stopped), ElementsAre("17-32"));
  EXPECT_EQ(stopped.changes(0).reason(), "the budget is spent");
}

TEST(Bisect, TestsASuspectFirstAndGoesOnIfItIsInnocent) {
  for (const std::string suspect : {"21", "50"}) {
    RecordedLab lab = LabWith({{21, 1.2}});
    EXPECT_THAT(Named(lab.Investigate(Proto<v1::Investigation>("suspects: '" + suspect + "'"))),
                ElementsAre("21"));
    EXPECT_THAT(lab.experiments[1], testing::EndsWith(" " + suspect));
    EXPECT_EQ(lab.experiments.size() == 2, suspect == "21");
  }
}

// Commit 6 merges a, b, m and c. The branch left at 1, and m merges 4 into it.
v1::Conclusion InvestigateMerge(const std::set<std::string>& slow,
                                const std::set<std::string>& slower = {}) {
  RecordedLab lab(
      Quiet(), 1,
      [&](const std::string& commit, const auto&...) {
        return (slow.contains(commit) ? 1.2 : 1) * (slower.contains(commit) ? 1.5 : 1);
      },
      8);
  lab.parents.merge(
      decltype(lab.parents){{"a", {"1"}}, {"b", {"a"}}, {"m", {"b", "4"}}, {"c", {"m"}}});
  lab.parents["6"].emplace_back("c");
  return lab.Investigate();
}

TEST(Bisect, DescendsIntoMerges) {
  const v1::Conclusion inside = InvestigateMerge({"b", "m", "c", "6", "7", "8"});
  ASSERT_THAT(Named(inside), ElementsAre("b"));
  EXPECT_EQ(inside.changes(0).landing().last(), "6");
  EXPECT_EQ(inside.changes(0).merge().id(), "6");
  EXPECT_THAT(Named(InvestigateMerge({"6", "7", "8"})), ElementsAre("6"));
  // The branch took commit 3 over, and is not to blame for it.
  EXPECT_THAT(
      Named(InvestigateMerge({"c", "6", "7", "8"}, {"3", "4", "5", "m", "c", "6", "7", "8"})),
      UnorderedElementsAre("3", "c"));
}

TEST(Bisect, EachSeriesGoesToTheCommitThatExplainsIt) {
  const std::map<std::string, Steps> steps = {{"a", {{10, 2}}},
                                              {"b", {{10, 1.2}}},
                                              {"c", {{50, 1.3}}},
                                              {"d", {{10, 1.2}, {60, 1.2}}},
                                              {"e", {}}};
  RecordedLab lab(
      Quiet(), 1,
      [&](const std::string& commit, const std::string& benchmark, uint32_t) {
        return After(steps.at(benchmark), commit);
      },
      64);
  lab.benchmarks = {"a", "b", "c", "d", "e"};
  std::map<std::string, std::set<std::string>> found;
  const v1::Conclusion conclusion = lab.Investigate();
  for (const v1::Change& change : conclusion.changes()) {
    for (const v1::Movement& one : change.movements())
      found[change.culprit().id()].insert(one.subject().benchmark());
  }
  EXPECT_EQ(found, (decltype(found){{"10", {"a", "b", "d"}}, {"50", {"c"}}, {"60", {"d"}}}));
}

TEST(Bisect, LuckInOneLayoutIsNotBlamedOnACommit) {
  for (const double real : {1.0, 1.5}) {
    // From commit 9 on, other seeds are the unlucky ones, the default among them.
    RecordedLab lab(
        Quiet(), 1,
        [&](const std::string& commit, const std::string&, uint32_t layout) {
          const bool unlucky = std::stoi(commit) >= 9 ? layout <= 3 : layout >= 7;
          return (unlucky ? 1.2 : 1) * After({{9, real}}, commit);
        },
        16);
    EXPECT_THAT(Named(lab.Investigate()), ElementsAre("9"));
    v1::Investigation asked;
    *asked.mutable_request() = lab.Request();
    asked.mutable_request()->set_layouts(true);
    const v1::Conclusion conclusion = lab.Investigate(asked);
    EXPECT_EQ(std::ranges::count_if(conclusion.changes(), &v1::Change::has_culprit),
              real > 1 ? 1 : 0);
  }
}

}  // namespace

}  // namespace perflab::test
