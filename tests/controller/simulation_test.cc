#include "tests/controller/simulation.h"
#include "common/system/environment.h"
#include "common/system/log.h"
#include "controller/store/keys.h"
#include "perflab/v1/store.pb.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

using Changes = std::vector<controller::Engine::Change>;

// Fewer under a sanitizer, which is many times slower.
uint32_t SchedulesInPart() {
  const std::string asked = system::Environment("PERFLAB_SCHEDULES");
  return (asked.empty() ? 10'000 : std::stoi(asked)) / 4;
}

class Schedules : public testing::TestWithParam<uint32_t> {};

TEST_P(Schedules, BreakNoRule) {
  system::SilenceLog();
  SimulationTotals totals;
  for (uint32_t seed = GetParam() * SchedulesInPart(); seed < (GetParam() + 1) * SchedulesInPart();
       ++seed) {
    ASSERT_EQ(Simulate(seed, totals), "") << "seed " << seed;
  }
  std::cout << totals.faults << " faults, " << totals.launches << " launches, "
            << totals.succeeded_jobs << " jobs succeeded, " << totals.retried_jobs
            << " of them after a fault\n";
  // The rules would hold in a lab that did nothing, or that met no fault.
  EXPECT_GT(totals.succeeded_jobs, SchedulesInPart());
  EXPECT_GT(totals.retried_jobs, SchedulesInPart() / 10);
}

INSTANTIATE_TEST_SUITE_P(TenThousand, Schedules, testing::Range(0U, 4U));

std::string FirstBrokenRule(const std::function<void(Changes&, bool&)>& bug) {
  system::SilenceLog();
  SimulationTotals totals;
  for (uint32_t seed = 0; seed < 100; ++seed) {
    std::string broken = Simulate(seed, totals, [&](MemoryEngine& engine) { engine.tamper = bug; });
    if (!broken.empty()) return broken;
  }
  return "";
}

bool IsIn(const controller::Engine::Change& change, controller::keys::Table table) {
  return change.key.front() == static_cast<char>(table);
}

TEST(PlantedBug, ForgettingWhichReportsWereStoredIsCaught) {
  const auto bug = [](Changes& changes, bool& /*sync*/) {
    for (auto& change : changes) {
      v1::Attempt attempt;
      if (!IsIn(change, controller::keys::Table::kAttempt) ||
          !attempt.ParseFromString(change.value))
        continue;
      attempt.clear_last_sequence();
      change.value = attempt.SerializeAsString();
    }
  };
  EXPECT_EQ(FirstBrokenRule(bug), "each result is stored once");
}

TEST(PlantedBug, AcknowledgingBeforeTheSyncIsCaught) {
  const auto bug = [](Changes& changes, bool& sync) {
    for (const auto& change : changes)
      sync = sync && !IsIn(change, controller::keys::Table::kLaunch);
  };
  EXPECT_EQ(FirstBrokenRule(bug), "an acknowledged result is never lost");
}

}  // namespace

}  // namespace perflab::test
