#include "controller/lab/watcher.h"

#include "controller/store/records.h"
#include "controller/upkeep/open_lab.h"
#include "tests/tracking/leading_analyzer.h"

namespace perflab::test {
namespace {

// One machine, which is connected but never finishes a job.
class Watching : public testing::Test {
 protected:
  Watching() {
    system::SilenceLog();
    Must(lab->machines.Enroll(
        Proto<v1::EnrollRequest>("name: 'm' token: '" + std::string(32, 'x') + "'"),
        lab->credentials.join_token));
    Must(lab->dispatcher.Connect(1, {}, std::make_shared<controller::AgentLink>()));
  }

  void Watch(const std::string& more = "") {
    Must(watcher.Start(
        Proto<v1::Watch>("poll { nanos: 1 } request {" + repository.Config("p") + "} " + more)));
  }

  // Gives the commit of each run so far, oldest first.
  std::vector<std::string> Tick(controller::Watcher& which) const {
    Must(which.Tick());
    which.Wait();
    std::vector<std::string> commits;
    for (const v1::Run& run :
         Must(lab->store.All<v1::Run>(controller::Key(controller::Table::kRun))))
      commits.insert(commits.begin(), run.request().arms(0).revision().id());
    return commits;
  }

  std::string Problem() const { return Must(lab->tracked.Get("p")).branches(0).problem(); }

  const Scratch folder;
  const Repository repository;
  const std::unique_ptr<controller::LabState> lab =
      Must(controller::OpenLab(folder.path(), {}, {}));
  controller::Watcher watcher{*lab};
};

TEST_F(Watching, ABusyMachineGetsOnlyTheNewestCommitAndARestartRepeatsNone) {
  const std::string first = repository.Commit();
  Watch();
  Tick(watcher);
  repository.Commit();
  const std::string last = repository.Commit();
  EXPECT_THAT(Tick(watcher), testing::ElementsAre(first));
  Must(lab->dispatcher.Cancel(1, "admin"));
  EXPECT_THAT(Tick(watcher), testing::ElementsAre(first, last));
  Must(lab->dispatcher.Cancel(2, "admin"));
  controller::Watcher restarted(*lab);
  EXPECT_THAT(Tick(restarted), testing::ElementsAre(first, last));
}

TEST_F(Watching, ABackfillGoesFromNewToOldAndNoFurther) {
  repository.Commit();
  const std::string second = repository.Commit();
  const std::string third = repository.Commit();
  Watch("backfill: 2");
  for (const int run : {1, 2}) {
    Tick(watcher);
    Must(lab->dispatcher.Cancel(run, "admin"));
  }
  EXPECT_THAT(Tick(watcher), testing::ElementsAre(third, second));
}

TEST_F(Watching, ARemoteThatFailsIsTheBranchsProblemUntilItIsBack) {
  const std::string commit = repository.Commit();
  Watch();
  std::filesystem::rename(repository.folder / ".git", folder / "away");
  EXPECT_THAT(Tick(watcher), testing::IsEmpty());
  EXPECT_THAT(Problem(), testing::HasSubstr("cannot fetch"));
  std::filesystem::rename(folder / "away", repository.folder / ".git");
  EXPECT_THAT(Tick(watcher), testing::ElementsAre(commit));
  EXPECT_EQ(Problem(), "");
}

}  // namespace
}  // namespace perflab::test
