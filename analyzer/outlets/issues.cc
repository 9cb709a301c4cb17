#include "analyzer/outlets/issues.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "analyzer/controller_client/errors.h"
#include "analyzer/hosts/markdown.h"
#include "analyzer/outlets/outlet.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

namespace events = model::alert_event;

using v1::Alert;
using Issue = CodeHost::Issue;

constexpr const char* kToldInDryRun = "dry run";
constexpr size_t kMarkerFieldLength = 16;

// Editing in a browser changes line ends, and nothing else by itself.
std::string TextDigest(const std::string& text) {
  return rpc::Digest(absl::StripAsciiWhitespace(absl::StrReplaceAll(text, {{"\r", ""}})))
      .substr(0, kMarkerFieldLength);
}

// What must change for the issue to be worth an edit. Its figures change with every result.
std::string StateDigest(const Alert& alert) {
  const v1::Finding& finding = alert.finding();
  return TextDigest(absl::StrCat(model::StateText(alert), alert.assignee(), alert.culprit(),
                                 alert.change(),
                                 finding.creep() ? "" : model::RangeText(finding.range()),
                                 finding.scope(), finding.series(), " ", finding.recovered()));
}

class IssueSync {
 public:
  IssueSync(const HistoryReader& history_reader, CodeHost& host, Alert alert)
      : history_reader_(history_reader), host_(host), alert_(std::move(alert)) {}

  absl::Status RecordDryRun() {
    ASSIGN_OR_RETURN(const v1::AlertReport report, Report());
    return Change([&](Alert& alert) {
      alert.mutable_filing()->set_told(kToldInDryRun);
      Apply(events::IssueDryRun{report.title()}, alert);
    });
  }

  // After an attempt that got no clear answer, it first looks for the issue that may have come of
  // it.
  absl::Status File(bool wanted) {
    if (filing().has_attempt_time()) {
      const absl::Time attempt = protocol::FromProto(filing().attempt_time());
      // A day earlier, as the host's clock is not ours.
      ASSIGN_OR_RETURN(const std::optional<Issue> found,
                       host_.FindIssue(MarkerStart(), attempt - absl::Hours(24)));
      if (found) return RecordIssue(*found, {}, "");
      if (absl::Now() < attempt + kUnansweredWriteWait) {
        return absl::UnknownError("waiting to see whether " + host_.name() +
                                  " created the issue after all");
      }
      if (!wanted)
        return Change([](Alert& alert) { alert.mutable_filing()->clear_attempt_time(); });
    }
    ASSIGN_OR_RETURN(const v1::AlertReport report, Report());
    const std::string state_digest = StateDigest(alert_);
    ASSIGN_OR_RETURN(const std::string key, rpc::NewToken());
    RETURN_IF_ERROR(host_.AwaitWriteSlot());
    RETURN_IF_ERROR(Change([&](Alert& alert) {
      if (alert.filing().key().empty())
        alert.mutable_filing()->set_key(key.substr(0, kMarkerFieldLength));
      *alert.mutable_filing()->mutable_attempt_time() = protocol::ToProto(absl::Now());
    }));
    // Assignees follow by themselves, since one who cannot be assigned would fail the whole
    // request.
    const WriteResult<Issue> creation = host_.TryCreateIssue(
        report.title(), MarkedBody(report), {report.labels().begin(), report.labels().end()});
    if (creation.outcome == WriteOutcome::kWritten)
      return RecordIssue(creation.made, report, alert_.assignee().empty() ? state_digest : "");
    if (creation.outcome == WriteOutcome::kNotWritten)
      RETURN_IF_ERROR(Change([](Alert& alert) { alert.mutable_filing()->clear_attempt_time(); }));
    return creation.error;
  }

  absl::Status Update() {
    ASSIGN_OR_RETURN(const std::optional<Issue> issue,
                     host_.GetIssueUnlessDeleted(filing().api_url()));
    if (!issue)
      return Change([&](Alert& alert) { Apply(events::IssueDeleted{host_.name()}, alert); });
    RETURN_IF_ERROR(ApplyIssueChanges(*issue));
    if (filing().told() == StateDigest(alert_) && filing().closed() != model::IsOpen(alert_))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const v1::AlertReport report, Report());
    const bool closes = !model::IsOpen(alert_);
    const std::string state_digest = StateDigest(alert_);
    if (closes != filing().closed() || !IsUntouched(*issue)) RETURN_IF_ERROR(Comment(state_digest));
    RETURN_IF_ERROR(Edit(report));
    const std::vector<std::string> labels = MissingFrom(report.labels(), filing().labels());
    if (!labels.empty()) RETURN_IF_ERROR(host_.AddLabels(filing().api_url(), labels));
    const std::string assignee = alert_.assignee();
    const bool assigns =
        !assignee.empty() && std::ranges::count(filing().assignees(), assignee) == 0;
    if (assigns) RETURN_IF_ERROR(host_.AddAssignee(filing().api_url(), assignee));
    return Change([&](Alert& alert) {
      v1::Filing& saved = *alert.mutable_filing();
      saved.set_told(state_digest);
      saved.set_closed(closes);
      for (const std::string& label : MissingFrom(report.labels(), saved.labels()))
        saved.add_labels(label);
      if (assigns) saved.add_assignees(assignee);
    });
  }

  absl::Status NoteProblem(const std::string& problem) {
    if (problem == filing().problem()) return absl::OkStatus();
    return Change([&](Alert& alert) { alert.mutable_filing()->set_problem(problem); });
  }

 private:
  const v1::Filing& filing() const { return alert_.filing(); }

  static void Apply(const model::AlertEvent& event, Alert& alert) {
    alert = model::NextAlert(std::move(alert), event, absl::Now());
  }

  static std::vector<std::string> MissingFrom(const auto& wanted, const auto& had) {
    std::vector<std::string> lacking;
    std::ranges::copy_if(wanted, std::back_inserter(lacking),
                         [&](const std::string& one) { return std::ranges::count(had, one) == 0; });
    return lacking;
  }

  absl::Status Change(const std::function<void(Alert&)>& change) {
    ASSIGN_OR_RETURN(alert_, history_reader_.controller().ChangeAlert(alert_.id(), change));
    return absl::OkStatus();
  }

  absl::StatusOr<v1::AlertReport> Report() {
    ASSIGN_OR_RETURN(alert_, history_reader_.controller().Alert(alert_.id()));
    return history_reader_.Report(alert_, output::Style::kMarkdown);
  }

  // The marker has digests of the body and the title, so a person's edit shows with nothing stored.
  std::string MarkerStart() const { return absl::StrCat(kMarkerStart, filing().key(), " "); }
  std::string MarkedBody(const v1::AlertReport& report) const {
    const std::string body = host_.Escaped(report.body());
    return absl::StrCat(MarkerStart(), TextDigest(body), " ", TextDigest(report.title()), " -->\n",
                        body);
  }

  bool IsUntouched(const Issue& issue) const {
    const std::string& body = issue.body;
    return body.starts_with(MarkerStart() + TextDigest(body.substr(body.find('\n') + 1)));
  }

  // Records in the alert that this is its issue.
  absl::Status RecordIssue(const Issue& issue, const v1::AlertReport& report,
                           const std::string& state_digest) {
    if (issue.api_url.empty()) return absl::UnknownError(host_.name() + "'s answer names no issue");
    return Change([&](Alert& alert) {
      Apply(events::IssueFiled{issue.url, issue.api_url}, alert);
      alert.mutable_filing()->set_told(state_digest);
      *alert.mutable_filing()->mutable_labels() = report.labels();
    });
  }

  // Takes in what people did to the issue.
  absl::Status ApplyIssueChanges(const Issue& issue) {
    if (issue.closed == filing().closed() && issue.api_url == filing().api_url())
      return absl::OkStatus();
    return Change([&](Alert& alert) {
      const Alert::State before = alert.state();
      Apply(events::IssueObserved{host_.name(), issue.url, issue.api_url, issue.closed}, alert);
      // The issue need not be told what it has just said.
      if (alert.state() != before) alert.mutable_filing()->set_told(StateDigest(alert));
    });
  }

  absl::Status Comment(const std::string& state_digest) {
    const std::string marker = absl::StrCat(MarkerStart(), state_digest, " ",
                                            alert_.events().rbegin()->time().seconds(), " -->");
    ASSIGN_OR_RETURN(const std::optional<CodeHost::Comment> earlier,
                     host_.FindMarkedComment(filing().api_url(), marker));
    if (earlier) return absl::OkStatus();
    const std::string news = text::EscapeMarkdown(model::AlertStatusText(alert_));
    return host_.AddComment(filing().api_url(), marker + "\n" + news).status();
  }

  absl::Status Edit(const v1::AlertReport& report) {
    using State = CodeHost::IssueEdit::State;
    // Neither host has a conditional write, so the issue is read at the last moment.
    RETURN_IF_ERROR(host_.AwaitWriteSlot());
    ASSIGN_OR_RETURN(const Issue issue, host_.GetIssue(filing().api_url()));
    CodeHost::IssueEdit edit;
    if (IsUntouched(issue)) {
      edit.body = MarkedBody(report);
      if (absl::StrContains(issue.body, TextDigest(issue.title) + " -->"))
        edit.title = report.title();
    }
    const bool is_open = model::IsOpen(alert_);
    if (is_open && filing().closed()) {
      edit.state = State::kOpen;
    } else if (!is_open && !filing().closed()) {
      edit.state = alert_.state() == Alert::STATE_RECOVERED ? State::kFixed : State::kNotPlanned;
    }
    if (!edit.body && edit.state == State::kUnchanged) return absl::OkStatus();
    return host_.EditIssue(issue.api_url, edit);
  }

  const HistoryReader& history_reader_;
  CodeHost& host_;
  Alert alert_;
};

}  // namespace

bool NeedsIssueSync(const v1::Settings& settings, const Alert& brief) {
  const v1::Filing& filing = brief.filing();
  const bool filed = !filing.api_url().empty();
  if (filing.deleted() || (settings.dry_run() && (filed || filing.told() == kToldInDryRun)))
    return false;
  return filed || ShouldAnnounce(settings, brief) || filing.has_attempt_time();
}

bool HasNewsForIssue(const Alert& brief) {
  return brief.filing().api_url().empty() || brief.filing().told() != StateDigest(brief);
}

absl::Status SyncIssue(const HistoryReader& history_reader, CodeHost& host,
                       const v1::Settings& settings, uint64_t alert_id) {
  ASSIGN_OR_RETURN(const Alert alert, history_reader.controller().Alert(alert_id));
  IssueSync sync(history_reader, host, alert);
  if (!NeedsIssueSync(settings, alert)) return sync.NoteProblem("");
  if (settings.dry_run()) return sync.RecordDryRun();
  absl::Status status =
      alert.filing().api_url().empty() ? sync.File(ShouldAnnounce(settings, alert)) : sync.Update();
  if (!IsLostRace(status) && !IsStopping(status))
    status.Update(sync.NoteProblem(text::ValidUtf8(status.message())));
  return status;
}

}  // namespace perflab::analyzer
