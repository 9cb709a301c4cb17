#include "controller/tracking/list_entries.h"

#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

// "benchmark@machine" for each movement that is listed, or "none" if the alert is not.
std::string ListedFor(const std::string& request) {
  const auto alert = Proto<v1::Alert>(R"pb(
    state: STATE_OPEN
    assignee: "jit"
    culprit: "abc123"
    finding {
      movements {
        subject { benchmark: "Sort" }
        machine: "m1"
      }
      movements {
        subject { benchmark: "Parse" }
        machine: "m1"
      }
      movements {
        subject { benchmark: "Parse" }
        machine: "m2"
      }
    })pb");
  const auto listed = controller::AsListed(alert, Proto<v1::ListAlertsRequest>(request));
  if (!listed) return "none";
  std::string movements;
  for (const v1::Movement& one : listed->finding().movements())
    absl::StrAppend(&movements, movements.empty() ? "" : " ", one.subject().benchmark(), "@",
                    one.machine());
  return movements;
}

TEST(ListedAlert, IsFoundByAnyOfItsSeriesWhichThenComesFirst) {
  EXPECT_EQ(ListedFor(""), "Sort@m1");
  EXPECT_EQ(ListedFor("search: 'PARS'"), "Parse@m1");
  EXPECT_EQ(ListedFor("search: 'm2' whole: true"), "Parse@m2 Sort@m1 Parse@m1");
  EXPECT_EQ(ListedFor("search: 'jit'"), "Sort@m1");
  EXPECT_EQ(ListedFor("search: 'abc1'"), "Sort@m1");
  EXPECT_EQ(ListedFor("search: 'c123'"), "none");
}

TEST(ListedAlert, OfOneBenchmarkHasAllItsMovementsAndNoOthers) {
  EXPECT_EQ(ListedFor("benchmark: 'Parse'"), "Parse@m1 Parse@m2");
  EXPECT_EQ(ListedFor("benchmark: 'Pars'"), "none");
}

}  // namespace
}  // namespace perflab::test
