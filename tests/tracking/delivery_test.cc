#include "analyzer/outlets/delivery.h"

#include "absl/time/clock.h"
#include "tests/tracking/leading_analyzer.h"

namespace perflab::test {
namespace {

// Has each of `news` to say, and refuses to send those that are `refused`.
struct ListOutlet : analyzer::Outlet {
  std::string name() const override { return "the list"; }
  bool IsSetUp(const v1::Settings& /*settings*/) const override { return true; }
  bool KeepsOrder() const override { return ordered; }

  absl::StatusOr<absl::Time> Collect(const analyzer::ProjectSnapshot& /*project*/,
                                     const Enqueue& enqueue) override {
    for (const std::string& one : std::exchange(news, {}))
      RETURN_IF_ERROR(enqueue({analyzer::MessageOf(one, one)}));
    return absl::InfiniteFuture();
  }

  analyzer::SendResult Send(const analyzer::ProjectSnapshot& /*project*/,
                            const v1::OutboxMessage& message) override {
    if (message.body() == refused) return {Failure("refused"), retry_after};
    sent.push_back(message.body());
    return {};
  }

  bool ordered = true;
  std::vector<std::string> news;
  std::string refused;
  absl::Duration retry_after;
  std::vector<std::string> sent;
};

class Delivering : public LeadingAnalyzerTest {
 protected:
  absl::Time Deliver(ListOutlet& outlet) {
    return Must(analyzer::Deliver(outlet, Leader(), "p", health));
  }

  std::string Faults() const {
    std::string texts;
    const v1::Tracked tracked = Must(history_reader.controller().Tracked("p"));
    for (const v1::Health::Silence& one : tracked.health().silences()) texts += one.text();
    return texts;
  }

  analyzer::ProjectHealth health{history_reader.controller(), "p"};
};

TEST_F(Delivering, MessagesWaitInOrderForAnotherAnalyzerAndAreNotDoubled) {
  ListOutlet first;
  first.news = {"a", "b", "c", "c"};
  first.refused = "b";
  const absl::Time due = Deliver(first);
  EXPECT_THAT(first.sent, testing::ElementsAre("a"));
  Must(health.SetSilences({}));
  EXPECT_EQ(Faults(), "2 messages to the list will be sent again: refused");

  ListOutlet second;
  absl::SleepFor(due - absl::Now());
  EXPECT_EQ(Deliver(second), absl::InfiniteFuture());
  EXPECT_THAT(second.sent, testing::ElementsAre("b", "c"));
  EXPECT_EQ(Faults(), "");
}

TEST_F(Delivering, WithoutAnOrderOnlyTheFailedOneWaitsAndForAsLongAsItWasTold) {
  ListOutlet outlet;
  outlet.ordered = false;
  outlet.news = {"a", "b"};
  outlet.refused = "a";
  outlet.retry_after = absl::Minutes(20);
  EXPECT_GT(Deliver(outlet), absl::Now() + absl::Minutes(10));
  outlet.refused.clear();
  Deliver(outlet);
  EXPECT_THAT(outlet.sent, testing::ElementsAre("b"));
}

}  // namespace
}  // namespace perflab::test
