// An alert's life: every change of its state, assignee and history is one of these events. No I/O.
// docs/reference/alerts.md has the table of states.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "absl/time/time.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::model {

// An alert keeps every note, so it takes no more than this.
constexpr int kMostNotes = 500;

namespace alert_event {

// Whether a paired run can check what the series say.
enum class Rerun : uint8_t { kNotWanted, kPossible, kImpossible };

// From detection.

// For an alert that has only its project, branch and kind.
struct Raised {
  v1::Finding finding;
  bool suspected = false;
  Rerun rerun = Rerun::kNotWanted;
  std::string owner;
};
// The series show it, and this is how.
struct Detected {
  v1::Finding finding;
  Rerun rerun = Rerun::kNotWanted;
};
struct NoLongerDetected {
  std::string reason;
};

// From people. The request has been checked.

struct Triaged {
  v1::TriageRequest request;
  std::string actor;
};

// From investigations.

struct InvestigationStarted {
  uint64_t id = 0;
  std::string actor;
};
struct ConfirmationDecided {
  v1::Confirmation confirmation = v1::CONFIRMATION_UNSPECIFIED;
  std::string why;
  std::optional<v1::Finding> finding;  // As the paired run has it.
  std::string owner;
};
// The alert is one of its investigation's changes.
struct ChangeLocated {
  uint32_t number = 0;  // From 1.
  v1::Change change;
  v1::Finding finding;
  std::string owner;
};
// For a blank alert, which takes another change of that one's investigation.
struct SplitOff {
  v1::Alert from;
};
// It gains series that experiments tie to it.
struct SeriesAdded {
  v1::Finding finding;
  std::string text;      // Empty for no line in the history.
  std::string assignee;  // Of the alert that they come from.
};
struct SameCulprit {
  uint64_t other = 0;
};

// From filing.

struct IssueDryRun {
  std::string title;
};
struct IssueFiled {
  std::string url;
  std::string api_url;
};
// As it now is where it was filed.
struct IssueObserved {
  std::string actor;
  std::string url;
  std::string api_url;
  bool closed = false;
};
struct IssueDeleted {
  std::string actor;
};

}  // namespace alert_event

using AlertEvent =
    std::variant<alert_event::Raised, alert_event::Detected, alert_event::NoLongerDetected,
                 alert_event::Triaged, alert_event::InvestigationStarted,
                 alert_event::ConfirmationDecided, alert_event::ChangeLocated,
                 alert_event::SplitOff, alert_event::SeriesAdded, alert_event::SameCulprit,
                 alert_event::IssueDryRun, alert_event::IssueFiled, alert_event::IssueObserved,
                 alert_event::IssueDeleted>;

// The alert after the event, which may be the same. Only a person changes an assignee that is set,
// nothing removes a note, and an alert that opens again is investigated again.
v1::Alert NextAlert(v1::Alert alert, const AlertEvent& event, absl::Time now);

int CountNotes(const v1::Alert& alert);

// What a person last noted in triage. Empty if nobody has.
std::string LastNote(const v1::Alert& alert);

}  // namespace perflab::model
