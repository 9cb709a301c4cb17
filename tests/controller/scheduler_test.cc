#include "controller/scheduler/scheduler.h"
#include <deque>
#include "common/protocol/time.h"
#include "controller/planning/shards.h"
#include "controller/scheduler/failing_machines.h"
#include "controller/scheduler/job_state.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr uint64_t kMachine = 7;

// One online machine, unless a test adds more.
class Scheduling : public testing::Test {
 protected:
  Scheduling() { scheduler.SetOnline(kMachine, true, now); }

  v1::Job& Queue(const std::string& more = "") {
    v1::Job& job = jobs.emplace_back(
        test::Proto<v1::Job>("machine_id: 7 state: STATE_QUEUED priority: PRIORITY_ROUTINE "
                             "queue_timeout { seconds: 86400 }"));
    job.MergeFrom(test::Proto<v1::Job>(more));
    job.set_id(jobs.size());
    scheduler.Apply(job, now);
    return job;
  }

  v1::Job& Start(uint64_t machine = kMachine) {
    v1::Job& job = jobs.at(scheduler.NextFor(machine, now).value().job - 1);
    job.set_machine_id(machine);
    StartAttempt(job, now);
    scheduler.Apply(job, now);
    return job;
  }

  // Runs this many jobs of a minute each, and gives their ids.
  std::vector<uint64_t> Order(size_t count) {
    std::vector<uint64_t> ids;
    while (ids.size() < count) {
      v1::Job& job = Start();
      CompleteJob(job, now += absl::Minutes(1));
      scheduler.Apply(job, now);
      ids.push_back(job.id());
    }
    return ids;
  }

  absl::Time now = absl::UnixEpoch();
  Scheduler scheduler{{}, now};
  std::deque<v1::Job> jobs;
};

TEST_F(Scheduling, GivesAMachineOneJobAtATime) {
  Queue();
  Queue();
  EXPECT_EQ(Start().id(), 1);
  EXPECT_FALSE(scheduler.NextFor(kMachine, now));
}

TEST_F(Scheduling, APersonGoesBeforeAnInvestigationBeforeRoutine) {
  Queue();
  Queue("priority: PRIORITY_INVESTIGATION");
  Queue("priority: PRIORITY_INTERACTIVE");
  EXPECT_THAT(Order(3), ElementsAre(3, 2, 1));
}

TEST_F(Scheduling, ProjectsTakeTurns) {
  for (const char* project : {"a", "a", "a", "b", "b"})
    Queue(absl::StrCat("project: '", project, "'"));
  EXPECT_THAT(Order(5), ElementsAre(1, 4, 2, 5, 3));
}

TEST_F(Scheduling, UrgentWorkCannotStarveRoutine) {
  Queue();
  for (int urgent = 0; urgent < 9; ++urgent) Queue("priority: PRIORITY_INTERACTIVE");
  EXPECT_THAT(Order(6), ElementsAre(2, 3, 4, 5, 1, 6));
}

TEST_F(Scheduling, APoolsJobGoesToOneMachine) {
  scheduler.SetOnline(8, true, now);
  Queue("spread: SPREAD_ANY pool: [7, 8]");
  Start(8);
  EXPECT_FALSE(scheduler.NextFor(kMachine, now));
}

TEST_F(Scheduling, AReservedMachineTakesOnePersonsJobsAndADrainedOneNone) {
  Queue("submitter: 'ci'");
  Queue("submitter: 'admin'");
  scheduler.SetStanding(kMachine,
                        test::Proto<v1::Standing>("mode: MODE_RESERVED reserved_for: 'admin'"));
  EXPECT_THAT(Order(1), ElementsAre(2));
  scheduler.SetStanding(kMachine, test::Proto<v1::Standing>("mode: MODE_DRAINED"));
  EXPECT_FALSE(scheduler.NextFor(kMachine, now));
  scheduler.SetStanding(kMachine, {});
  EXPECT_THAT(Order(1), ElementsAre(1));
}

TEST_F(Scheduling, ALeaseLastsAsLongAsItsMachineIsHeard) {
  Queue();
  Start();
  scheduler.NoteContact(kMachine, now + absl::Minutes(4));
  EXPECT_THAT(scheduler.ExpiredLeases(now + absl::Minutes(8)), IsEmpty());
  EXPECT_THAT(scheduler.ExpiredLeases(now + absl::Minutes(10)), SizeIs(1));
}

TEST_F(Scheduling, AFaultOfTheLabIsRetriedAfterEverLongerPausesUpToALimit) {
  v1::Job& job = Queue();
  for (const int seconds : {2, 4}) {
    InterruptJob(Start(), "it went silent", 3, now);
    scheduler.Apply(job, now);
    EXPECT_FALSE(scheduler.NextFor(kMachine, now + absl::Seconds(seconds - 0.1)));
    now += absl::Seconds(seconds);
  }
  InterruptJob(Start(), "it went silent", 3, now);
  EXPECT_EQ(job.state(), v1::STATE_FAILED);
  EXPECT_THAT(job.message(), testing::HasSubstr("it went silent"));
}

TEST_F(Scheduling, NoJobWaitsForEver) {
  Queue();
  EXPECT_THAT(scheduler.OverdueJobs(now + absl::Hours(23)), IsEmpty());
  EXPECT_EQ(scheduler.OverdueJobs(now + absl::Hours(25)).at(0).cause, OverdueJob::Cause::kExpired);
  scheduler.SetOnline(kMachine, false, now);
  EXPECT_THAT(scheduler.OverdueJobs(now + absl::Minutes(9)), IsEmpty());
  EXPECT_EQ(scheduler.OverdueJobs(now + absl::Minutes(11)).at(0).cause,
            OverdueJob::Cause::kOffline);
}

TEST_F(Scheduling, ForecastsFromEarlierJobsAndThePaceOfThePresentOne) {
  for (int job = 0; job < 4; ++job) Queue();
  EXPECT_FALSE(scheduler.ForecastOf(4, now).wait);
  Order(1);
  v1::Job& running = Start();
  PlanLaunches(running, 10, now);
  CountLaunch(running, now + absl::Seconds(1));
  CountLaunch(running, now + absl::Seconds(6));
  scheduler.Apply(running, now);
  EXPECT_EQ(scheduler.ForecastOf(4, now).place, 2);
  EXPECT_EQ(scheduler.ForecastOf(4, now).wait, absl::Seconds(24 + 60));
}

uint64_t OwnerOf(int benchmark, const std::vector<uint64_t>& pool) {
  auto job = test::Proto<v1::Job>("spread: SPREAD_SHARD");
  job.mutable_pool()->Assign(pool.begin(), pool.end());
  std::vector<uint64_t> owners;
  for (const uint64_t machine : pool) {
    job.set_machine_id(machine);
    if (BelongsToShard(job, absl::StrCat("b", benchmark))) owners.push_back(machine);
  }
  EXPECT_THAT(owners, SizeIs(1));
  return owners.at(0);
}

TEST(Shards, AreEvenAndStayPutWhenAMachineJoins) {
  std::map<uint64_t, int> sizes;
  for (int benchmark = 0; benchmark < 900; ++benchmark) {
    const uint64_t owner = OwnerOf(benchmark, {1, 2, 3});
    ++sizes[owner];
    EXPECT_THAT(OwnerOf(benchmark, {4, 3, 2, 1}), testing::AnyOf(owner, 4));
  }
  for (const auto& [machine, size] : sizes) EXPECT_NEAR(size, 300, 50);
}

TEST(LoneFailures, CountOnlyWhereALikeMachinePassed) {
  const auto run = test::Proto<v1::Run>(R"(
      jobs { machine_id: 1 attempt: 1 state: STATE_SUCCEEDED facts { arch: "x64" } }
      jobs { machine_id: 2 attempt: 1 state: STATE_FAILED facts { arch: "x64" } }
      jobs { machine_id: 3 attempt: 1 state: STATE_FAILED facts { arch: "arm64" } }
      jobs { machine_id: 5 attempt: 1 state: STATE_FAILED facts { arch: "x64" } load_pool: 1 }
      jobs { machine_id: 4 attempt: 0 state: STATE_FAILED facts { arch: "x64" } })");
  EXPECT_THAT(LoneFailures(run), ElementsAre(testing::Pair(1, false), testing::Pair(2, true)));
}

}  // namespace

}  // namespace perflab::controller
