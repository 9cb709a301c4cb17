#include "analyzer/tracker/worker.h"

#include <thread>

#include "absl/time/clock.h"
#include "tests/support/testing.h"

namespace perflab::analyzer {
namespace {

class Workers : public testing::Test {
 protected:
  // Gives how often the work has run.
  size_t TickAfter(absl::Duration time) {
    worker.Tick(absl::Now() + time);
    while (worker.IsWorking()) std::this_thread::yield();
    return failures.size();
  }

  std::function<absl::StatusOr<absl::Time>()> work = [] { return absl::Now() + absl::Hours(1); };
  std::vector<uint32_t> failures;
  Worker worker{[this] { return work(); },
                [this](const absl::Status&, uint32_t count) { failures.push_back(count); }};
};

TEST_F(Workers, WorkWhenWokenAndWhenDue) {
  EXPECT_EQ(TickAfter(absl::Hours(9)), 0);
  worker.Wake();
  EXPECT_EQ(TickAfter({}), 1);
  EXPECT_EQ(TickAfter(absl::Minutes(30)), 1);
  EXPECT_EQ(TickAfter(absl::Minutes(61)), 2);
}

TEST_F(Workers, AChangeDuringTheWorkIsNotMissed) {
  work = [&] {
    if (failures.empty()) worker.Wake();
    return absl::InfiniteFuture();
  };
  worker.Wake();
  EXPECT_EQ(TickAfter({}), 2);
}

TEST_F(Workers, FailuresWaitLongerEachTimeHoweverOftenWokenButLostRacesDoNotCount) {
  work = [] { return Failure("no"); };
  worker.Wake();
  for (int turn = 0; turn < 7; ++turn) TickAfter(absl::Hours(1));
  worker.Wake();
  EXPECT_EQ(TickAfter(absl::Seconds(20)), 7);
  work = [] { return absl::AbortedError("changed meanwhile"); };
  TickAfter(absl::Seconds(61));
  EXPECT_THAT(failures, testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 0));
}

}  // namespace
}  // namespace perflab::analyzer
