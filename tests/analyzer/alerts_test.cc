#include "absl/strings/str_replace.h"
#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Measured = std::optional<double>;

TEST(Alerts, OneCauseOnPlatformsThatSampleDifferentCommitsIsOneAlert) {
  TrackedProject project(60, 6);
  // Nobody measures every seventh commit, and so not the culprit.
  const auto value = [](int benchmark, int machine, int revision) -> Measured {
    if (revision % 7 != machine) return std::nullopt;
    return 100 * Jitter(benchmark, machine, revision) *
           (revision >= 146 && benchmark < 40 ? 1.2 : 1);
  };
  project.Measure(0, 140, value);
  for (int revision = 140; revision < 200; ++revision)
    project.Measure(revision, revision + 1, value);
  EXPECT_THAT(project.Summaries(),
              ElementsAre("open regression at 146 to 147 in 240: all 6 platforms"));
}

TEST(Alerts, TheScopeNamesWhereItShowsAndWhoHasYetToMeasure) {
  const auto scope = [](const std::set<int>& hit, const std::set<int>& late) {
    TrackedProject project(5, 6);
    project.Measure(0, 40, [&](int benchmark, int machine, int revision) -> Measured {
      if (revision >= 28 && late.contains(machine)) return std::nullopt;
      return Levels({{30, hit.contains(machine) ? 1.3 : 1}})(benchmark, machine, revision);
    });
    return project.alerts.size() == 1 ? project.alerts[0].finding().scope() : "";
  };
  EXPECT_EQ(scope({1, 3, 5}, {}), "arm64 only");
  EXPECT_EQ(scope({2}, {}), "Windows x64 only");
  EXPECT_EQ(scope({1, 2, 3, 4, 5}, {}), "5 of 6 platforms; not seen on Linux x64");
  EXPECT_EQ(scope({1, 3}, {4, 5}), "arm64 only; not yet measured on macOS");
}

TEST(Alerts, UnrelatedChangesStayApartHoweverClose) {
  TrackedProject project(20, 6);
  project.Measure(0, 120, [](int benchmark, int machine, int revision) -> Measured {
    if (revision % 6 != machine) return std::nullopt;
    return Levels({{benchmark < 12 ? 70 : 72, 1.2}})(benchmark, machine, revision);
  });
  EXPECT_THAT(project.Summaries(), ElementsAre("open regression at 70 in 72: all 6 platforms",
                                               "open regression at 72 in 48: all 6 platforms"));
}

TEST(Alerts, PlatformsThatAgreeNeedOnePointButALoneSeriesWaits) {
  TrackedProject many(1, 6);
  many.Measure(0, 31, Levels({{30, 1.5}}));
  EXPECT_THAT(many.Summaries(), ElementsAre("open regression at 30 in 6: all 6 platforms"));
  TrackedProject lone(1);
  lone.Measure(0, 32, Levels({{30, 1.5}}));
  EXPECT_THAT(lone.alerts, IsEmpty());
  lone.Measure(32, 33, Levels({{30, 1.5}}));
  EXPECT_THAT(lone.Summaries(), ElementsAre("open regression at 30 in 1: linux-x64"));
}

TEST(Alerts, ABackfillNarrowsTheSameAlertAndAFixClosesIt) {
  TrackedProject project(3);
  const auto value = Levels({{25, 1.4}, {40, 1}});
  project.Measure(0, 20, value);
  project.Measure(30, 36, value);
  EXPECT_EQ(project.alerts.at(0).finding().range().base(), "19");
  project.Measure(20, 30, value);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 25 in 3")));
  project.Measure(36, 45, value);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("recovered regression at 25")));
  EXPECT_THAT(project.alerts[0].events().rbegin()->text(), HasSubstr("came back at 40"));
  // A person's word stands.
  project.alerts[0].set_state(v1::Alert::STATE_OPEN);
  project.Measure(45, 46, value);
  EXPECT_EQ(project.alerts[0].state(), v1::Alert::STATE_OPEN);
}

TEST(Alerts, AQuickFixClosesItToo) {
  for (const int length : {4, 6}) {
    TrackedProject project(1);
    for (int revision = 0; revision < 13 + length; ++revision)
      project.Measure(revision, revision + 1, Levels({{10, 1.5}, {10 + length, 1}}));
    EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("recovered regression at 10")))
        << length;
  }
}

TEST(Alerts, HalfAFixLeavesItOpen) {
  TrackedProject project(2);
  project.Measure(0, 60, [](int benchmark, int machine, int revision) {
    return Levels({{20, 1.4}, {40, benchmark == 0 ? 1 : 1.4}})(benchmark, machine, revision);
  });
  ASSERT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20 in 2")));
  EXPECT_EQ(project.alerts[0].finding().recovered(), 1);
}

TEST(Alerts, AnAcceptedLevelIsTheBaseline) {
  TrackedProject project(1);
  const auto value = Levels({{20, 1.4}, {40, 1}});
  project.Measure(0, 30, value);
  project.alerts.at(0).set_state(v1::Alert::STATE_ACCEPTED);
  project.Measure(30, 50, value);
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("accepted regression at 20"),
                                               StartsWith("open improvement at 40")));
}

TEST(Alerts, AForcePushOrAMuteWithdrawsIt) {
  TrackedProject project(1);
  project.Measure(0, 30, Levels({{20, 1.4}}));
  project.tracked.add_mutes()->set_benchmarks("*.B0");
  project.Detect();
  EXPECT_THAT(project.alerts.at(0).events().rbegin()->text(), HasSubstr("muted"));
  project.tracked.clear_mutes();
  project.Detect();
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open")));
  project.stored.revisions.erase(project.stored.revisions.find(18), project.stored.revisions.end());
  project.Detect();
  EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("withdrawn")));
}

TEST(Alerts, AChangeOfMachineSuiteOrMethodIsNoRegression) {
  for (const std::string field :
       {"facts { os_version: '%s' }", "facts { processor: '%s' }", "suite_commit: '%s'",
        "method { length_ns: %s }", "method { own_flags: '-r %s' }"}) {
    TrackedProject project(2);
    for (const int from : {0, 20}) {
      project.circumstances =
          Proto<v1::Launch>(absl::StrReplaceAll(field, {{"%s", absl::StrCat(from)}}));
      project.Measure(from, from + 20, Levels({{20, 1.4}, {30, 2}}));
    }
    EXPECT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 30"))) << field;
  }
}

TEST(Alerts, RulesSetThresholdsAndOwnersByPattern) {
  TrackedProject project(3, 1, R"([benchmarks."*.B[1]"]
threshold = "1%"
[benchmarks."*.B1"]
threshold = "50%"
[alerts]
threshold = "10%"
owners = ["jit-team"])");
  project.Measure(0, 40, [](int benchmark, int machine, int revision) {
    return Levels({{20, benchmark == 2 ? 1.07 : 1.3}})(benchmark, machine, revision);
  });
  ASSERT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression at 20 in 1")));
  EXPECT_EQ(project.alerts[0].finding().movements(0).subject().benchmark(), "Suite.Class.B0");
  EXPECT_EQ(project.alerts[0].assignee(), "jit-team");
}

TEST(Alerts, AllocationFromNothingIsARegressionAndAHigherRateIsNot) {
  TrackedProject bytes(1);
  bytes.shape.MergeFrom(Proto<v1::Subject>("metric: 'allocated' unit: 'B'"));
  bytes.Measure(0, 20, [](int, int, int revision) { return revision < 15 ? 0 : 48; });
  EXPECT_THAT(bytes.Summaries(), ElementsAre(StartsWith("open regression at 15")));
  TrackedProject rate(1);
  rate.shape = Proto<v1::Subject>(
      "metric: 'throughput' unit: 'ops/s' direction: DIRECTION_HIGHER_IS_BETTER");
  rate.Measure(0, 30, Levels({{20, 1.4}}));
  EXPECT_THAT(rate.Summaries(), ElementsAre(StartsWith("open improvement at 20")));
}

TEST(Alerts, CreepIsOneAlertUntilItIsAcceptedAndGoesOn) {
  TrackedProject project(2);
  const auto value = [](int benchmark, int machine, int revision) {
    return 100 * Jitter(benchmark, machine, revision) * std::pow(1.001, revision);
  };
  for (int revision = 0; revision < 150; revision += 10)
    project.Measure(revision, revision + 10, value);
  ASSERT_THAT(project.Summaries(), ElementsAre(StartsWith("open regression")));
  EXPECT_TRUE(project.alerts[0].finding().creep());
  project.alerts[0].set_state(v1::Alert::STATE_ACCEPTED);
  project.Measure(150, 170, value);
  EXPECT_EQ(project.alerts.size(), 1);
  project.Measure(170, 260, value);
  EXPECT_THAT(project.Summaries(),
              ElementsAre(StartsWith("accepted"), StartsWith("open regression")));
}

TEST(Alerts, ARenamedBenchmarkKeepsItsHistoryAndOthersAreMissed) {
  for (const std::string toml : {"", "[renames]\n'Suite.Class.*' = 'New.*'"}) {
    TrackedProject project(1, 2, toml);
    project.Measure(0, 20, Levels({}));
    project.prefix = "New.B";
    project.Measure(20, 30, [](int benchmark, int machine, int revision) -> Measured {
      return machine == 0 ? Levels({{20, 1.4}})(benchmark, machine, revision) : std::nullopt;
    });
    std::vector<std::string> texts;
    for (const auto& silence :
         analyzer::SilentSeries(project.windows, "", project.tracked, absl::InfiniteFuture()))
      texts.push_back(silence.text());
    EXPECT_THAT(texts.at(0), HasSubstr("linux-arm64 has reported nothing since 19"));
    EXPECT_EQ(project.alerts.size(), toml.empty() ? 0 : 1);
    EXPECT_EQ(texts.size(), toml.empty() ? 2 : 1);
  }
}

TEST(Alerts, APlatformMayBeADayBehindWhateverElseTheTableSets) {
  const auto patience = [](const std::string& toml) {
    return analyzer::AllowedSilenceOf(TrackedProject(1, 1, toml).tracked);
  };
  EXPECT_EQ(patience(""), absl::Hours(24));
  EXPECT_EQ(patience("[alerts]\nthreshold = '10%'"), absl::Hours(24));
  EXPECT_EQ(patience("[alerts]\nsilence = '2h'"), absl::Hours(2));
}

}  // namespace

}  // namespace perflab::test
