#include "model/alert_lifecycle.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "model/alert_queries.h"

namespace perflab::model {
namespace {

using alert_event::Rerun;
using v1::Alert;

constexpr int kMostEventsButNotes = 200;
constexpr const char* kNoteStart = "noted: ";
constexpr const char* kInvestigatesAgain = "will investigate it again";

bool IsNote(const Alert::Event& event) { return event.text().starts_with(kNoteStart); }

std::string SummaryOf(const v1::Finding& finding) {
  return absl::StrCat(finding.series(), " series at ", RangeText(finding.range()), "; ",
                      finding.scope());
}

// Carries out one event.
class Transition {
 public:
  Transition(Alert& alert, absl::Time now) : alert_(alert), now_(now) {}

  void operator()(const alert_event::Raised& event) {
    alert_.set_state(event.suspected ? Alert::STATE_SUSPECTED : Alert::STATE_OPEN);
    *alert_.mutable_finding() = event.finding;
    AddEvent((event.suspected ? "suspects " : "raised it: ") + SummaryOf(event.finding));
    AssignIfUnassigned(event.owner);
    if (event.finding.has_fix()) return Recover();
    AskForRun(event.rerun);
  }

  void operator()(const alert_event::Detected& event) {
    const bool withdrawn = Is(Alert::STATE_WITHDRAWN);
    const bool reopens = withdrawn || (Is(Alert::STATE_RECOVERED) && !event.finding.has_fix());
    const bool corrects =
        Is(Alert::STATE_RECOVERED) && SummaryOf(event.finding) != SummaryOf(alert_.finding());
    // Otherwise a person or a paired run has had the last word.
    if (!reopens && !IsOpen(alert_) && !Is(Alert::STATE_CLOSED) && !corrects) return;
    const v1::Finding earlier = std::exchange(*alert_.mutable_finding(), event.finding);
    if (reopens) {
      alert_.set_state(Alert::STATE_OPEN);
      AddEvent("opened it again: " + SummaryOf(event.finding));
    } else if (SummaryOf(event.finding) != SummaryOf(earlier) && !event.finding.creep()) {
      AddEvent("now finds " + SummaryOf(event.finding));
    }
    // Only for a fix that was not known before, so that a person can open it again.
    if (event.finding.has_fix() && (withdrawn || !earlier.has_fix()) && !corrects) return Recover();
    if (reopens) AskForRun(event.rerun);
  }

  void operator()(const alert_event::NoLongerDetected& event) {
    // Only the first time, so that a person can open it again, and not before they get their run.
    if (!IsOpen(alert_) || alert_.finding().gone() || AwaitsRunForPerson()) return;
    alert_.mutable_finding()->set_gone(true);
    alert_.set_state(Alert::STATE_WITHDRAWN);
    AddEvent("withdrew it: " + event.reason);
  }

  void operator()(const alert_event::Triaged& event) {
    const v1::TriageRequest& request = event.request;
    const bool was_open = IsOpen(alert_);
    if (request.state() != Alert::STATE_UNSPECIFIED) {
      alert_.set_state(request.state());
      alert_.set_milestone(request.milestone());
      alert_.set_duplicate_of(request.duplicate_of());
      AddEvent("marked it " + StateText(alert_), event.actor);
    }
    if (request.has_assignee()) {
      alert_.set_assignee(request.assignee());
      AddEvent("assigned it to " + (request.assignee().empty() ? "nobody" : request.assignee()),
               event.actor);
    }
    if (request.file()) {
      alert_.mutable_filing()->set_asked(true);
      AddEvent("asked for an issue", event.actor);
    }
    if (!request.note().empty()) AddEvent(kNoteStart + request.note(), event.actor);
    if (!was_open && IsOpen(alert_)) InvestigateAgain();
  }

  void operator()(const alert_event::InvestigationStarted& event) {
    alert_.set_investigation(event.id);
    alert_.clear_change();
    AddEvent(absl::StrCat("started investigation ", event.id), event.actor);
  }

  void operator()(const alert_event::ConfirmationDecided& event) {
    const bool impossible = event.confirmation == v1::CONFIRMATION_IMPOSSIBLE;
    if (alert_.confirmation() == event.confirmation ||
        (impossible && alert_.confirmation() == v1::CONFIRMATION_CONFIRMED))
      return;
    const bool suspected = Is(Alert::STATE_SUSPECTED);
    alert_.set_confirmation(event.confirmation);
    if (event.confirmation == v1::CONFIRMATION_REFUTED) {
      const bool open = IsOpen(alert_);
      if (open) alert_.set_state(Alert::STATE_NOISE);
      alert_.clear_culprit();
      AddEvent((open ? "closed it as noise: " : "refuted it: ") + event.why);
    } else if (impossible) {
      if (suspected) alert_.set_state(Alert::STATE_WITHDRAWN);
      AddEvent(absl::StrCat("could not confirm it, and ", suspected ? "waits for" : "relies on",
                            " the series: ", event.why));
    } else {
      if (event.finding) *alert_.mutable_finding() = *event.finding;
      if (suspected) alert_.set_state(Alert::STATE_OPEN);
      if (suspected) AssignIfUnassigned(event.owner);
      AddEvent("confirmed it: " + event.why);
    }
  }

  void operator()(const alert_event::ChangeLocated& event) {
    const v1::Change& change = event.change;
    *alert_.mutable_finding() = event.finding;
    alert_.set_change(event.number);
    alert_.set_culprit(change.culprit().id());
    AssignIfUnassigned(event.owner);
    AddEvent(change.has_culprit() ? absl::StrCat("found the culprit: ", ShortId(alert_.culprit()),
                                                 " ", change.culprit().subject())
                                  : absl::StrCat("found no culprit within ",
                                                 RangeText(change.range()), ": ", change.reason()));
  }

  void operator()(const alert_event::SplitOff& event) {
    alert_.set_project(event.from.project());
    alert_.set_branch(event.from.branch());
    alert_.set_kind(event.from.kind());
    alert_.set_state(Alert::STATE_OPEN);
    alert_.set_confirmation(v1::CONFIRMATION_CONFIRMED);
    alert_.set_investigation(event.from.investigation());
    *alert_.mutable_finding() = event.from.finding();
    AddEvent(absl::StrCat("split it off alert ", event.from.id()));
  }

  void operator()(const alert_event::SeriesAdded& event) {
    *alert_.mutable_finding() = event.finding;
    AssignIfUnassigned(event.assignee);
    if (!event.text.empty()) AddEvent(event.text);
  }

  void operator()(const alert_event::SameCulprit& event) {
    if (!IsOpen(alert_)) return;
    alert_.set_state(Alert::STATE_DUPLICATE);
    alert_.set_duplicate_of(event.other);
    AddEvent(absl::StrCat("closed it: alert ", event.other, " has the same culprit"));
  }

  void operator()(const alert_event::IssueDryRun& event) {
    AddEvent("would file, but for dry_run: " + event.title);
  }

  void operator()(const alert_event::IssueFiled& event) {
    v1::Filing& filing = *alert_.mutable_filing();
    filing.clear_attempt_time();
    filing.set_url(event.url);
    filing.set_api_url(event.api_url);
    AddEvent("filed " + event.url);
  }

  void operator()(const alert_event::IssueObserved& event) {
    v1::Filing& filing = *alert_.mutable_filing();
    if (filing.url() != event.url) AddEvent("its issue moved to " + event.url, event.actor);
    filing.set_url(event.url);
    filing.set_api_url(event.api_url);
    const bool disagrees = event.closed != filing.closed() && event.closed == IsOpen(alert_);
    filing.set_closed(event.closed);
    if (!disagrees) return;
    alert_.set_state(event.closed ? Alert::STATE_CLOSED : Alert::STATE_OPEN);
    AddEvent(event.closed ? "its issue was closed" : "its issue was reopened", event.actor);
    if (!event.closed) InvestigateAgain();
  }

  void operator()(const alert_event::IssueDeleted& event) {
    alert_.mutable_filing()->set_deleted(true);
    AddEvent("its issue was deleted", event.actor);
  }

 private:
  bool Is(Alert::State state) const { return alert_.state() == state; }

  void AddEvent(const std::string& text, const std::string& actor = kLabActor) {
    auto& events = *alert_.mutable_events();
    // The oldest event goes, but for notes and the first, which says when the alert was raised.
    if (events.size() - CountNotes(alert_) >= kMostEventsButNotes)
      events.erase(std::find_if_not(events.begin() + 1, events.end(), IsNote));
    Alert::Event& event = *events.Add();
    *event.mutable_time() = protocol::ToProto(now_);
    event.set_actor(actor);
    event.set_text(text);
  }

  void AssignIfUnassigned(const std::string& assignee) {
    if (alert_.assignee().empty()) alert_.set_assignee(assignee);
  }

  void Recover() {
    alert_.set_state(Alert::STATE_RECOVERED);
    AddEvent("closed it: the series came back at " + RangeText(alert_.finding().fix()));
  }

  void AskForRun(Rerun rerun) {
    if (rerun == Rerun::kNotWanted) return;
    alert_.clear_investigation();
    alert_.clear_change();
    const bool possible = rerun == Rerun::kPossible;
    alert_.set_confirmation(possible ? v1::CONFIRMATION_PENDING : v1::CONFIRMATION_IMPOSSIBLE);
    if (!possible) AddEvent("relies on the series, as imported results cannot be run again");
  }

  // After a person has opened it again. One that could never be run cannot be now.
  void InvestigateAgain() {
    if (alert_.investigation() == 0 && alert_.confirmation() != v1::CONFIRMATION_PENDING) return;
    AskForRun(Rerun::kPossible);
    AddEvent(kInvestigatesAgain);
  }

  bool AwaitsRunForPerson() const {
    return alert_.confirmation() == v1::CONFIRMATION_PENDING &&
           std::ranges::count(alert_.events(), kInvestigatesAgain, &Alert::Event::text) > 0;
  }

  Alert& alert_;
  const absl::Time now_;
};

}  // namespace

v1::Alert NextAlert(v1::Alert alert, const AlertEvent& event, absl::Time now) {
  std::visit(Transition(alert, now), event);
  if (alert.state() != Alert::STATE_DUPLICATE) alert.clear_duplicate_of();
  return alert;
}

int CountNotes(const v1::Alert& alert) {
  return static_cast<int>(std::ranges::count_if(alert.events(), IsNote));
}

std::string LastNote(const v1::Alert& alert) {
  const auto note = std::find_if(alert.events().rbegin(), alert.events().rend(), IsNote);
  return note == alert.events().rend() ? ""
                                       : std::string(absl::StripPrefix(note->text(), kNoteStart));
}

}  // namespace perflab::model
