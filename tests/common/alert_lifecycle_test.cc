#include "model/alert_lifecycle.h"

#include <random>

#include "absl/strings/str_split.h"
#include "model/alert_queries.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::model {
namespace {

using test::Proto;
using v1::Alert;
using namespace alert_event;  // NOLINT(google-build-using-namespace)

constexpr std::array kStates = {Alert::STATE_SUSPECTED,    Alert::STATE_OPEN,
                                Alert::STATE_ACKNOWLEDGED, Alert::STATE_DEFERRED,
                                Alert::STATE_ACCEPTED,     Alert::STATE_DUPLICATE,
                                Alert::STATE_NOISE,        Alert::STATE_RECOVERED,
                                Alert::STATE_WITHDRAWN,    Alert::STATE_CLOSED};

Alert After(const Alert& alert, const AlertEvent& event) {
  return NextAlert(alert, event, absl::UnixEpoch());
}

Triaged Asking(const std::string& request) { return {Proto<v1::TriageRequest>(request), "lead"}; }

// It has an assignee, a note, an issue that agrees with it, and an investigation behind it.
Alert AlertIn(Alert::State state) {
  Alert alert = After(After({}, Raised{}), Asking("assignee: 'jit' note: 'mine'"));
  alert.set_state(state);
  alert.set_investigation(7);
  alert.mutable_filing()->set_closed(!IsOpen(alert));
  return alert;
}

struct LifeRow {
  AlertEvent event;
  // The next state from each of kStates, and "=" for the same.
  std::string next;
};

std::vector<LifeRow> LifeTable() {
  const auto fixed = Proto<v1::Finding>("fix { last: '9' }");
  const std::string same = "= = = = = = = = = =";
  return {
      {Detected{{}, Rerun::kPossible}, "= = = = = = = open open ="},
      {Detected{fixed, Rerun::kPossible},
       "recovered recovered recovered recovered = = = = recovered recovered"},
      {NoLongerDetected{}, "withdrawn withdrawn withdrawn withdrawn = = = = = ="},
      {Asking("state: STATE_OPEN"), "open = open open open open open open open open"},
      {Asking("state: STATE_ACCEPTED"),
       "accepted accepted accepted accepted = accepted accepted accepted accepted accepted"},
      {Asking("note: 'more' file: true"), same},
      {InvestigationStarted{8}, same},
      {ConfirmationDecided{v1::CONFIRMATION_CONFIRMED, "", fixed, "owner"},
       "open = = = = = = = = ="},
      {ConfirmationDecided{v1::CONFIRMATION_REFUTED}, "noise noise noise noise = = = = = ="},
      {ConfirmationDecided{v1::CONFIRMATION_IMPOSSIBLE}, "withdrawn = = = = = = = = ="},
      {ChangeLocated{.number = 1, .owner = "owner"}, same},
      {SeriesAdded{.assignee = "other"}, same},
      {SameCulprit{3}, "duplicate duplicate duplicate duplicate = = = = = ="},
      {IssueDryRun{}, same},
      {IssueFiled{}, same},
      {IssueObserved{.closed = true}, "closed closed closed closed = = = = = ="},
      {IssueObserved{.closed = false}, "= = = = open open open open open open"},
      {IssueDeleted{}, same},
  };
}

TEST(AlertLife, EachEventTakesEachStateWhereTheTableSays) {
  std::set<size_t> kinds = {AlertEvent(Raised{}).index(), AlertEvent(SplitOff{}).index()};
  for (const auto& [event, next] : LifeTable()) {
    kinds.insert(event.index());
    const std::vector<std::string> expected = absl::StrSplit(next, ' ');
    ASSERT_EQ(expected.size(), kStates.size()) << next;
    for (size_t at = 0; at < kStates.size(); ++at) {
      SCOPED_TRACE(absl::StrCat("event ", event.index(), " when ", EnumText(kStates[at])));
      const Alert before = AlertIn(kStates[at]);
      const Alert after = After(before, event);
      EXPECT_EQ(EnumText(after.state()),
                expected[at] == "=" ? EnumText(kStates[at]) : expected[at]);
      EXPECT_EQ(after.assignee(), "jit");
      EXPECT_EQ(after.events(2).text(), "noted: mine");
      const bool reopened = !IsOpen(before) && IsOpen(after);
      EXPECT_EQ(after.confirmation() == v1::CONFIRMATION_PENDING && after.investigation() == 0,
                reopened);
    }
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<AlertEvent>) << "an event has no row";
}

TEST(AlertLife, ANewAlertIsOpenSuspectedOrAlreadyOver) {
  const Alert open = After({}, Raised{.rerun = Rerun::kPossible, .owner = "jit"});
  EXPECT_EQ(open.state(), Alert::STATE_OPEN);
  EXPECT_EQ(open.confirmation(), v1::CONFIRMATION_PENDING);
  EXPECT_EQ(open.assignee(), "jit");
  EXPECT_EQ(After({}, Raised{.suspected = true}).state(), Alert::STATE_SUSPECTED);
  EXPECT_EQ(After({}, Raised{Proto<v1::Finding>("fix {}")}).state(), Alert::STATE_RECOVERED);
  const Alert split = After({}, SplitOff{AlertIn(Alert::STATE_DEFERRED)});
  EXPECT_EQ(split.state(), Alert::STATE_OPEN);
  EXPECT_EQ(split.investigation(), 7);
}

TEST(AlertLife, APersonWhoOpensItAgainGetsTheirRunBeforeItIsWithdrawn) {
  const Alert reopened = After(AlertIn(Alert::STATE_NOISE), Asking("state: STATE_OPEN"));
  EXPECT_EQ(After(reopened, NoLongerDetected{}).state(), Alert::STATE_OPEN);
  EXPECT_EQ(
      After(After(reopened, ConfirmationDecided{v1::CONFIRMATION_IMPOSSIBLE}), NoLongerDetected{})
          .state(),
      Alert::STATE_WITHDRAWN);
}

TEST(AlertLife, OneThatCouldNeverBeRunIsNotInvestigatedAgain) {
  Alert alert = After({}, Raised{.rerun = Rerun::kImpossible});
  alert = After(After(alert, Asking("state: STATE_NOISE")), Asking("state: STATE_OPEN"));
  EXPECT_EQ(alert.confirmation(), v1::CONFIRMATION_IMPOSSIBLE);
}

TEST(AlertLife, NoRunOfEventsLosesANoteOrTheAssignee) {
  const std::vector<LifeRow> table = LifeTable();
  std::mt19937 random(1);
  Alert alert = AlertIn(Alert::STATE_OPEN);
  int notes = 1;
  for (int turn = 0; turn < 1500; ++turn) {
    const AlertEvent& event = table[random() % table.size()].event;
    const auto* triaged = std::get_if<Triaged>(&event);
    notes += triaged != nullptr && !triaged->request.note().empty() ? 1 : 0;
    alert = After(alert, event);
  }
  EXPECT_EQ(CountNotes(alert), notes);
  EXPECT_EQ(alert.events_size(), notes + 200);
  EXPECT_THAT(alert.events(0).text(), testing::StartsWith("raised it"));
  EXPECT_EQ(alert.assignee(), "jit");
}

}  // namespace
}  // namespace perflab::model
