#include "analyzer/tracker/investigator.h"

#include "perflab/v1/agent.grpc.pb.h"
#include "tests/tracking/leading_analyzer.h"

namespace perflab::test {
namespace {

using analyzer::TrackingStub;

// Alert 1 awaits a paired run on the machine "m", which is enrolled but takes no job.
class Investigating : public LeadingAnalyzerTest {
 protected:
  Investigating() {
    const std::string base = repository.Commit();
    const std::string last = repository.Commit();
    Must(admin.Call(&v1::Agents::Stub::Enroll,
                    Proto<v1::EnrollRequest>("name: 'm' token: '" + std::string(32, 'x') + "'")));
    // A watch fetches the commits, and stores the suites.
    Must(admin.Call(&TrackingStub::StartWatch,
                    Proto<v1::Watch>("request {" + repository.Config("p") + "}")));
    Must(admin.Call(&TrackingStub::StopWatch, Proto<v1::StopWatchRequest>("project: 'p'")));
    const std::string range = "{ base: '" + base + "' first: '" + last + "' last: '" + last + "' }";
    Must(Leader().Save(Proto<v1::Alert>(
        "project: 'p' kind: KIND_REGRESSION state: STATE_OPEN confirmation: CONFIRMATION_PENDING "
        "assignee: 'jit' events {} finding { range " +
        range + " widest " + range +
        " movements { machine: 'm' configuration: 'default' subject { benchmark: 'b' metric: "
        "'time' } } }")));
  }

  absl::Time Run() {
    Leader();
    return Must(investigator.Run());
  }

  void Mark(const std::string& state) const {
    Must(admin.Call(&TrackingStub::Triage, Proto<v1::TriageRequest>("ids: 1 state: " + state)));
  }

  v1::Investigation Investigation(uint64_t id) const {
    return Must(history_reader.controller().Investigation(id));
  }

  const Repository repository;
  analyzer::Investigator investigator{history_reader.controller(), "p"};
};

TEST_F(Investigating, APendingAlertGetsOneRunHoweverOftenItIsLookedAt) {
  Run();
  Run();
  Must(analyzer::Investigator(Leader(), "p").Run());
  EXPECT_EQ(Must(history_reader.controller().Alert(1)).investigation(), 1);
  ASSERT_EQ(Investigation(1).experiments_size(), 1);
  EXPECT_EQ(Investigation(1).experiments(0).run_id(), 1);
  EXPECT_TRUE(absl::IsNotFound(history_reader.controller().Run(2).status()));
}

TEST_F(Investigating, ClosingTheAlertCancelsItsRunAndOpeningItAgainStartsAnother) {
  Run();
  Mark("STATE_ACCEPTED");
  Run();
  EXPECT_EQ(Investigation(1).state(), v1::STATE_CANCELLED);
  EXPECT_EQ(Must(history_reader.controller().Run(1)).state(), v1::STATE_CANCELLED);
  Mark("STATE_OPEN");
  Run();
  EXPECT_EQ(Must(history_reader.controller().Alert(1)).investigation(), 2);
  EXPECT_EQ(Investigation(2).experiments(0).run_id(), 2);
}

TEST_F(Investigating, OneThatIsReopenedBeforeAnybodyLooksReplacesTheRunningOne) {
  Run();
  Mark("STATE_NOISE");
  Mark("STATE_OPEN");
  Run();
  Run();
  EXPECT_EQ(Investigation(1).state(), v1::STATE_CANCELLED);
  EXPECT_EQ(Investigation(2).state(), v1::STATE_RUNNING);
}

TEST_F(Investigating, ARunThatEndsWithoutResultsLeavesTheAlertToItsSeriesAndItsAssignee) {
  Run();
  Must(history_reader.controller().CancelRun(1));
  EXPECT_EQ(Run(), absl::InfiniteFuture());
  const v1::Alert alert = Must(history_reader.controller().Alert(1));
  EXPECT_EQ(alert.confirmation(), v1::CONFIRMATION_IMPOSSIBLE);
  EXPECT_EQ(alert.state(), v1::Alert::STATE_OPEN);
  EXPECT_EQ(alert.assignee(), "jit");
}

}  // namespace
}  // namespace perflab::test
