// Alerts and paired runs together, without a lab.

#include "analyzer/investigate/alert_updates.h"
#include "tests/analyzer/recorded_lab.h"
#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

using Truth = std::function<double(int benchmark, int revision)>;

class Confirming : public testing::Test {
 protected:
  Confirming() { project.investigates = true; }

  // Of every `stride`-th revision, one at a time.
  void Measure(int from, int to, const Truth& seen, int stride = 1) {
    for (int at = from; at < to; at += stride) {
      project.Measure(at, at + 1, [&](int benchmark, int machine, int revision) {
        return 1000 * seen(benchmark, revision) * Jitter(benchmark, machine, revision);
      });
    }
  }

  void Investigate(size_t index, const Truth& truth) {
    v1::Alert& alert = project.alerts.at(index);
    ASSERT_EQ(alert.confirmation(), v1::CONFIRMATION_PENDING);
    const Recording noise = MadeUpNoise(0.01);
    RecordedLab lab(
        noise, 1,
        [&](const std::string& commit, const std::string& name, uint32_t) {
          return truth(name.back() - '0', std::stoi(commit));
        },
        1000);
    lab.benchmarks = {project.prefix + "0", project.prefix + "1", project.prefix + "2"};
    v1::Investigation asked;
    asked.set_id(alert.id());
    asked.set_alert_id(alert.id());
    asked.set_kind(alert.kind());
    alert.set_investigation(asked.id());
    *asked.mutable_finding() = alert.finding();
    asked.mutable_request()->add_arms()->mutable_revision()->set_id(
        alert.finding().widest().base());
    asked.mutable_request()->add_arms()->mutable_revision()->set_id(
        alert.finding().widest().last());
    *asked.mutable_conclusion() = lab.Investigate(asked);
    asked.set_state(v1::STATE_SUCCEEDED);
    project.SaveAll(analyzer::AlertsAfter(asked, project.alerts, {}, absl::UnixEpoch()));
    EXPECT_TRUE(analyzer::AlertsAfter(asked, project.alerts, {}, absl::UnixEpoch()).empty());
    project.Detect();
  }

  TrackedProject project{3};
};

TEST_F(Confirming, OnePointIsSuspectedThenConfirmedAndKeepsItsAlert) {
  const Truth truth = [](int benchmark, int at) { return benchmark < 2 && at >= 195 ? 1.3 : 1; };
  Measure(0, 201, truth, 10);
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre("suspected regression at 200 in 2: linux-x64"));
  Investigate(0, truth);
  Measure(210, 400, truth, 10);
  EXPECT_THAT(project.Summaries(), testing::ElementsAre("open regression at 195 in 2: linux-x64"));
  EXPECT_EQ(project.alerts[0].culprit(), "195");
  Measure(400, 450, [](int, int) { return 1; }, 10);
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre("recovered regression at 195 in 2: linux-x64"));
}

TEST_F(Confirming, ASpikeClosesAsNoiseAndHidesNoLaterChange) {
  const Truth truth = [](int benchmark, int at) { return benchmark == 0 && at >= 30 ? 1.3 : 1; };
  Measure(0, 21, [&](int benchmark, int at) { return benchmark == 0 && at == 20 ? 1.3 : 1; });
  Investigate(0, truth);
  EXPECT_THAT(project.alerts[0].events().rbegin()->text(),
              testing::StartsWith("closed it as noise: run 0 found 0 of 3 series slower"));
  Measure(21, 36, truth);
  ASSERT_EQ(project.alerts.size(), 2);
  Investigate(1, truth);
  EXPECT_THAT(project.Summaries(), testing::ElementsAre("noise regression at 20 in 1: linux-x64",
                                                        "open regression at 30 in 1: linux-x64"));
}

TEST_F(Confirming, AMachineThatChangedByItselfIsRefutedOnce) {
  Measure(0, 60, [](int, int at) { return at >= 30 ? 1.3 : 1; });
  Investigate(0, [](int, int) { return 1; });
  Measure(60, 70, [](int, int) { return 1.3; });
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre(testing::StartsWith("noise regression at 30")));
}

TEST_F(Confirming, SeriesThatTheCulpritDoesNotExplainAreSplitOffAndRecoverApart) {
  const Truth truth = [](int benchmark, int at) {
    return (benchmark == 0 ? at >= 192 && at < 300 : at >= 198) ? 1.5 - 0.1 * benchmark : 1;
  };
  Measure(0, 201, truth, 10);
  Investigate(0, truth);
  Measure(210, 400, truth, 10);
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre("recovered regression at 192 in 1: linux-x64",
                                   "open regression at 198 in 2: linux-x64"));
}

TEST_F(Confirming, ARevertAfterOnePointClosesAConfirmedAlert) {
  const Truth truth = [](int benchmark, int at) { return benchmark == 0 && at == 20 ? 1.3 : 1; };
  Measure(0, 21, truth);
  Investigate(0, truth);
  Measure(21, 25, truth);
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre("recovered regression at 20 in 1: linux-x64"));
  EXPECT_EQ(project.alerts[0].finding().fix().last(), "21");
}

TEST_F(Confirming, AnAlertThatAQuickRevertClosedStaysClosedAsItSettles) {
  const Truth truth = [](int benchmark, int at) { return benchmark == 0 && at == 100 ? 1.3 : 1; };
  Measure(0, 101, truth);
  Investigate(0, truth);
  Measure(101, 200, truth);
  EXPECT_THAT(project.Summaries(),
              testing::ElementsAre("recovered regression at 100 in 1: linux-x64"));
}

TEST_F(Confirming, ImportedResultsRestOnTheSeries) {
  project.circumstances.set_purpose(v1::PURPOSE_IMPORT);
  const Truth truth = [](int, int at) { return at >= 20 ? 1.3 : 1; };
  Measure(0, 21, truth);
  EXPECT_TRUE(project.alerts.empty());
  Measure(21, 30, truth);
  ASSERT_EQ(project.alerts.size(), 1);
  EXPECT_EQ(project.alerts[0].confirmation(), v1::CONFIRMATION_IMPOSSIBLE);
  EXPECT_THAT(project.alerts[0].events(1).text(), testing::HasSubstr("cannot be run again"));
}

}  // namespace

}  // namespace perflab::test
