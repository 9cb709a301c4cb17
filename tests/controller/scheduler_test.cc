#include "controller/scheduler/scheduler.h"

#include "common/results/time.h"
#include "controller/scheduler/job_state.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

constexpr absl::Time kStart = absl::UnixEpoch();
constexpr uint64_t kMachine = 7;

v1::Job QueuedJob(uint64_t id) {
  v1::Job job;
  job.set_id(id);
  job.set_machine_id(kMachine);
  job.set_state(v1::STATE_QUEUED);
  return job;
}

TEST(Scheduler, GivesAMachineOneJobAtATimeOldestFirst) {
  Scheduler scheduler({}, kStart);
  v1::Job first = QueuedJob(1);
  scheduler.Apply(QueuedJob(2));
  scheduler.Apply(first);
  EXPECT_FALSE(scheduler.NextFor(kMachine));
  scheduler.SetOnline(kMachine, true, kStart);
  EXPECT_EQ(scheduler.NextFor(kMachine)->job, 1);
  StartAttempt(first, kStart);
  scheduler.Apply(first);
  EXPECT_FALSE(scheduler.NextFor(kMachine));
  Complete(first, kStart);
  scheduler.Apply(first);
  EXPECT_EQ(scheduler.NextFor(kMachine)->job, 2);
}

TEST(Scheduler, ALeaseLastsAsLongAsItsMachineIsHeard) {
  Scheduler scheduler({.lease = absl::Minutes(5)}, kStart);
  v1::Job job = QueuedJob(1);
  StartAttempt(job, kStart);
  scheduler.Apply(job);
  scheduler.Heard(kMachine, kStart + absl::Minutes(4));
  EXPECT_THAT(scheduler.ExpiredLeases(kStart + absl::Minutes(8)), testing::IsEmpty());
  EXPECT_THAT(scheduler.ExpiredLeases(kStart + absl::Minutes(10)), testing::SizeIs(1));
}

TEST(Scheduler, StrandsTheJobsOfAMachineThatStaysAway) {
  Scheduler scheduler({.offline = absl::Minutes(10)}, kStart);
  scheduler.Apply(QueuedJob(1));
  EXPECT_THAT(scheduler.Stranded(kStart + absl::Minutes(9)), testing::IsEmpty());
  EXPECT_THAT(scheduler.Stranded(kStart + absl::Minutes(11)), testing::SizeIs(1));
}

TEST(JobState, AFaultOfTheLabIsRetriedUpToALimit) {
  v1::Job job = QueuedJob(1);
  for (uint32_t attempt = 1; attempt <= kMostAttempts; ++attempt) {
    ASSERT_EQ(job.state(), v1::STATE_QUEUED);
    StartAttempt(job, kStart);
    Interrupt(job, "it went silent", kStart);
  }
  EXPECT_EQ(job.state(), v1::STATE_FAILED);
  EXPECT_THAT(job.message(), testing::HasSubstr("it went silent"));
}

TEST(JobState, TimeLeftFollowsThePaceSoFar) {
  v1::Job job = QueuedJob(1);
  PlanLaunches(job, 10, kStart);
  CountLaunch(job, kStart + absl::Seconds(1));
  CountLaunch(job, kStart + absl::Seconds(6));
  EXPECT_EQ(results::FromProto(job.progress().time_left()), absl::Seconds(24));
}

}  // namespace
}  // namespace perflab::controller
