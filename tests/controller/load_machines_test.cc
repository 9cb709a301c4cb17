#include <deque>
#include <random>

#include "common/status/status.h"
#include "config/parse.h"
#include "controller/planning/fan_out.h"
#include "controller/planning/suite_plan.h"
#include "controller/scheduler/job_state.h"
#include "controller/scheduler/scheduler.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Machines 1 to 4, all online.
class PairedJobs {
 public:
  static constexpr uint64_t kMachines = 4;

  PairedJobs() {
    for (uint64_t id = 1; id <= kMachines; ++id) scheduler.SetOnline(id, true, now);
  }

  v1::Job& Queue(uint64_t machine, const std::vector<uint64_t>& load_pool = {},
                 v1::Priority priority = v1::PRIORITY_ROUTINE) {
    v1::Job& job = jobs.emplace_back(
        test::Proto<v1::Job>("state: STATE_QUEUED queue_timeout { seconds: 8640000 }"));
    job.set_id(jobs.size());
    job.set_machine_id(machine);
    job.set_priority(priority);
    job.mutable_load_pool()->Assign(load_pool.begin(), load_pool.end());
    scheduler.Apply(job, now);
    return job;
  }

  // As the dispatcher does.
  void StartAll() {
    for (uint64_t idle = 1; idle <= kMachines; ++idle) {
      const std::optional<JobRef> next = scheduler.NextFor(idle, now);
      if (!next) continue;
      const JobMachines takers =
          scheduler.MachinesToStart(next->job, idle, now).value_or(JobMachines());
      v1::Job& job = jobs.at(next->job - 1);
      ASSERT_EQ(takers.machine, job.machine_id());
      ASSERT_NE(takers.load_machine, takers.machine);
      ASSERT_EQ(takers.load_machine == 0, job.load_pool().empty());
      ASSERT_FALSE(scheduler.HeldBy(takers.machine) || scheduler.HeldBy(takers.load_machine));
      job.set_load_machine_id(takers.load_machine);
      StartAttempt(job, now);
      scheduler.Apply(job, now);
    }
  }

  void Finish(v1::Job& job) {
    CompleteJob(job, now += absl::Seconds(1));
    scheduler.Apply(job, now);
    StartAll();
  }

  absl::Time now = absl::UnixEpoch();
  Scheduler scheduler{{}, now};
  std::deque<v1::Job> jobs;
};

TEST(LoadMachines, AServerWaitsForABusyOneButNotForOneThatIsAway) {
  PairedJobs lab;
  v1::Job& other = lab.Queue(2);
  lab.StartAll();
  const v1::Job& paired = lab.Queue(1, {2});
  v1::Job& single = lab.Queue(1);
  lab.StartAll();
  EXPECT_FALSE(lab.scheduler.HeldBy(1));
  lab.scheduler.SetOnline(2, false, lab.now);
  lab.StartAll();
  EXPECT_EQ(single.state(), v1::STATE_RUNNING);
  lab.scheduler.SetOnline(2, true, lab.now);
  lab.Finish(single);
  lab.Finish(other);
  EXPECT_EQ(paired.load_machine_id(), 2);
  EXPECT_EQ(lab.scheduler.HeldBy(2), lab.scheduler.HeldBy(1));
}

TEST(LoadMachines, DoOtherWorkWhileTheServersMachineIsBusy) {
  PairedJobs lab;
  lab.Queue(1);
  lab.StartAll();
  lab.Queue(1, {2, 3});
  const v1::Job& later = lab.Queue(2);
  lab.StartAll();
  EXPECT_EQ(later.state(), v1::STATE_RUNNING);
}

TEST(LoadMachines, TheSilenceOfEitherEndsTheLeaseOnceAndAJobDoesNotWaitForThemForEver) {
  PairedJobs lab;
  lab.Queue(1, {2});
  lab.Queue(3, {4});
  lab.scheduler.SetOnline(4, false, lab.now);
  lab.StartAll();
  lab.now += absl::Minutes(11);
  EXPECT_THAT(lab.scheduler.ExpiredLeases(lab.now), ElementsAre(JobRef{0, 1}));
  lab.scheduler.NoteContact(1, lab.now);
  EXPECT_THAT(lab.scheduler.ExpiredLeases(lab.now), ElementsAre(JobRef{0, 1}));
  EXPECT_THAT(lab.scheduler.OverdueJobs(lab.now),
              ElementsAre(testing::Field(&OverdueJob::cause, OverdueJob::Cause::kNoLoadMachine)));
}

// Urgent jobs keep coming, for one machine or for two, and end in any order.
TEST(LoadMachines, NoMixOfJobsDeadlocksOrStarvesOne) {
  constexpr size_t kOpenJobs = 12;
  constexpr size_t kLongestWait = 300;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    PairedJobs lab;
    std::vector<v1::Job*> open;
    while (lab.jobs.size() < 2 * kLongestWait) {
      while (open.size() < kOpenJobs) {
        const uint64_t machine = 1 + random() % PairedJobs::kMachines;
        std::vector<uint64_t> pool;
        for (uint64_t other = 1; other <= PairedJobs::kMachines; ++other) {
          if (other != machine && random() % 4 == 0) pool.push_back(other);
        }
        open.push_back(&lab.Queue(
            machine, pool, random() % 10 == 0 ? v1::PRIORITY_ROUTINE : v1::PRIORITY_INTERACTIVE));
      }
      lab.StartAll();
      std::ranges::shuffle(open, random);
      const auto running = std::ranges::find(open, v1::STATE_RUNNING, &v1::Job::state);
      ASSERT_NE(running, open.end()) << "nothing runs, with seed " << seed;
      lab.Finish(**running);
      open.erase(running);
      ASSERT_LT(lab.jobs.size() - std::ranges::min(open, {}, &v1::Job::id)->id(), kLongestWait)
          << "a job starves, with seed " << seed;
    }
  }
}

constexpr const char* kServedProject = R"(project = 'p'
repository = '.'
[suites.api]
server = './server {port}'
ready = 'http://127.0.0.1:{port}/'
run = 'wrk http://{host}:{port}/'
load_on = 'loadgen'
)";

// The suites of each machine's job, as "MACHINE:SUITE".
absl::StatusOr<std::vector<std::string>> WorkOf(const std::string& project,
                                                const std::string& load_machine = "") {
  v1::RunRequest request;
  *request.mutable_config() = test::Must(config::ParseConfig(project, "perflab.toml"));
  request.add_arms();
  const v1::Run run = test::Must(AcceptRequest(request));
  const std::string usual = "enrolled: true facts { os: 'linux' } ";
  const std::vector machines = {
      test::Proto<v1::Machine>(usual + "id: 1 name: 'a'"),
      test::Proto<v1::Machine>(usual + "id: 2 name: 'b' labels { key: 'loadgen' } " +
                               load_machine)};
  ASSIGN_OR_RETURN(const std::vector<v1::Job> jobs, FanOut(run, machines));
  std::vector<std::string> work;
  for (const v1::Job& job : jobs) {
    for (const SuitePlan& plan : SuitePlans(run, job))
      work.push_back(absl::StrCat(job.machine(), ":", plan.suite().name()));
  }
  return work;
}

TEST(LoadMachines, BuildNothingOfTheServersSuiteButRunEveryOther) {
  EXPECT_THAT(test::Must(WorkOf(absl::StrCat(kServedProject, "sizes = ['server']"))),
              ElementsAre("a:api", "a:api (sizes)"));
  EXPECT_THAT(test::Must(WorkOf(absl::StrCat(kServedProject, "[suites.micro]\nrun = 'x'"))),
              ElementsAre("a:api", "a:micro", "b:micro"));
}

TEST(LoadMachines, ARunThatWouldLeaveOutAServerIsRefused) {
  EXPECT_THAT(
      test::ErrorOf(WorkOf(absl::StrCat(
          kServedProject,
          "[suites.micro]\nrun = 'x'\n[configurations.any]\n[configurations.odd]\non = 'name=b'"))),
      HasSubstr("b is the only machine that matches load_on"));
}

TEST(LoadMachines, ARunThatHasNoneIsRefusedWithTheReason) {
  EXPECT_THAT(test::ErrorOf(WorkOf(kServedProject, "standing { mode: MODE_DRAINED }")),
              HasSubstr("b is drained"));
  EXPECT_THAT(
      test::ErrorOf(WorkOf(kServedProject, "agent_version: '0.1.0' capabilities: 'steps.1'")),
      HasSubstr("the agent of b cannot put a server under load"));
}

}  // namespace
}  // namespace perflab::controller
