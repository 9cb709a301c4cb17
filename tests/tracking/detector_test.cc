#include "analyzer/tracker/detector.h"

#include "model/display_text.h"
#include "tests/tracking/leading_analyzer.h"

namespace perflab::test {
namespace {

class Tracking : public LeadingAnalyzerTest {
 protected:
  std::vector<std::string> Detect(analyzer::Detector& with) {
    Leader();
    Must(with.Run());
    std::vector<std::string> places;
    for (const v1::Alert& alert : Must(history_reader.controller().Alerts("p", /*whole=*/false)))
      places.push_back(model::EnumText(alert.state()) + " at " + alert.finding().range().last());
    return places;
  }

  analyzer::Detector detector{history_reader, "p"};
};

TEST_F(Tracking, TheLogEmptiesOnlyOnceTheLeaderHasSeenIt) {
  Import(0, 30, 20);
  Lead("one", /*resign=*/true);
  EXPECT_TRUE(absl::IsAborted(detector.Run().status()));
  EXPECT_EQ(Must(history_reader.controller().Backlog("p")).changes_size(), 30);
  EXPECT_THAT(Detect(detector), testing::ElementsAre("open at 20"));
  EXPECT_TRUE(Must(history_reader.controller().Backlog("p")).changes().empty());
}

TEST_F(Tracking, AnAnalyzerThatLeadsAgainReadsWhatAnotherTookFromTheLog) {
  Import(0, 30, 99);
  EXPECT_THAT(Detect(detector), testing::IsEmpty());
  // More launches, at revisions that it has read already.
  Import(20, 30, 20);
  analyzer::Detector other(history_reader, "p");
  EXPECT_THAT(Detect(other), testing::ElementsAre("open at 20"));
  EXPECT_THAT(Detect(detector), testing::ElementsAre("open at 20"));
}

TEST_F(Tracking, AClosedAlertThatIsNotLoadedIsStillNotRaisedAgain) {
  Import(0, 400, 20);
  EXPECT_THAT(Detect(detector), testing::ElementsAre("open at 20"));
  Must(admin.Call(&analyzer::TrackingStub::Triage,
                  Proto<v1::TriageRequest>("ids: 1 state: STATE_NOISE")));
  Import(400, 401, 20);
  Import(18, 19, 0);
  EXPECT_THAT(Detect(detector), testing::ElementsAre("noise at 20"));
}

TEST_F(Tracking, AMatrixBorrowsTheWindowsOnlyWhileTheyAreUpToDate) {
  Import(0, 300, 999);
  Detect(detector);
  const auto points = [&](const std::string& ignored) {
    return Must(history_reader.LatestPoints(Proto<v1::ProjectConfig>("project: 'p'"), "", {},
                                            ignored, 10))
        ->PointsOf(0)
        .size();
  };
  EXPECT_EQ(points(""), analyzer::kWindowPoints);
  Import(300, 301, 999);
  EXPECT_EQ(points("300"), analyzer::kWindowPoints);
  EXPECT_EQ(points(""), 10);
}

}  // namespace
}  // namespace perflab::test
