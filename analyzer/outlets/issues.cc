#include "analyzer/outlets/issues.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "analyzer/hosts/comment_command.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

namespace events = results::alert_event;

using v1::Alert;
using Issue = CodeHost::Issue;

constexpr const char* kToldInDryRun = "dry run";
constexpr size_t kMarkLength = 16;

// Editing in a browser changes line ends, and nothing else by itself.
std::string MarkOf(const std::string& text) {
  return rpc::Digest(absl::StripAsciiWhitespace(absl::StrReplaceAll(text, {{"\r", ""}})))
      .substr(0, kMarkLength);
}

// What must change for the issue to be worth an edit. Its figures change with every result.
std::string HeadlineOf(const Alert& alert) {
  const v1::Finding& finding = alert.finding();
  return MarkOf(absl::StrCat(results::StateText(alert), alert.assignee(), alert.culprit(),
                             alert.change(),
                             finding.creep() ? "" : results::RangeText(finding.range()),
                             finding.scope(), finding.series(), " ", finding.recovered()));
}

class IssueKeeper {
 public:
  IssueKeeper(const Library& library, CodeHost& host, Alert alert)
      : library_(library), host_(host), alert_(std::move(alert)) {}

  absl::Status Rehearse() {
    ASSIGN_OR_RETURN(const v1::AlertReport report, Report());
    return Change([&](Alert& alert) {
      alert.mutable_filing()->set_told(kToldInDryRun);
      Apply(events::IssueDryRun{report.title()}, alert);
    });
  }

  absl::Status File(bool wanted) {
    if (filing().has_attempt_time()) {
      const absl::Time attempt = results::FromProto(filing().attempt_time());
      // A day earlier, as the host's clock is not ours.
      ASSIGN_OR_RETURN(const std::optional<Issue> found,
                       host_.FindIssue(MarkerStart(), attempt - absl::Hours(24)));
      if (found) return Adopt(*found, {}, "");
      if (absl::Now() < attempt + kDoubtLasts) {
        return absl::UnknownError("waiting to see whether " + host_.name() +
                                  " created the issue after all");
      }
      if (!wanted)
        return Change([](Alert& alert) { alert.mutable_filing()->clear_attempt_time(); });
    }
    ASSIGN_OR_RETURN(const v1::AlertReport report, Report());
    const std::string headline = HeadlineOf(alert_);
    ASSIGN_OR_RETURN(const std::string key, rpc::NewToken());
    RETURN_IF_ERROR(host_.AwaitTurn());
    RETURN_IF_ERROR(Change([&](Alert& alert) {
      if (alert.filing().key().empty()) alert.mutable_filing()->set_key(key.substr(0, kMarkLength));
      *alert.mutable_filing()->mutable_attempt_time() = results::ToProto(absl::Now());
    }));
    // Assignees follow by themselves, since one who cannot be assigned would fail the whole
    // request.
    const absl::StatusOr<Issue> issue = host_.CreateIssue(
        report.title(), MarkedBody(report), {report.labels().begin(), report.labels().end()});
    if (issue.ok()) return Adopt(*issue, report, alert_.assignee().empty() ? headline : "");
    if (!absl::IsUnknown(issue.status()))
      RETURN_IF_ERROR(Change([](Alert& alert) { alert.mutable_filing()->clear_attempt_time(); }));
    return issue.status();
  }

  absl::Status Update() {
    const absl::StatusOr<Issue> issue = host_.GetIssue(filing().api_url());
    if (absl::IsDataLoss(issue.status())) {
      return Change([&](Alert& alert) { Apply(events::IssueDeleted{host_.name()}, alert); });
    }
    RETURN_IF_ERROR(issue.status());
    RETURN_IF_ERROR(Follow(*issue));
    if (filing().told() == HeadlineOf(alert_) && filing().closed() != results::IsOpen(alert_))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const v1::AlertReport report, Report());
    const bool closes = !results::IsOpen(alert_);
    const std::string headline = HeadlineOf(alert_);
    if (closes != filing().closed() || !IsUntouched(*issue)) RETURN_IF_ERROR(Comment(headline));
    RETURN_IF_ERROR(Edit(report));
    const std::vector<std::string> labels = Lacking(report.labels(), filing().labels());
    if (!labels.empty()) RETURN_IF_ERROR(host_.AddLabels(filing().api_url(), labels));
    const std::string assignee = alert_.assignee();
    const bool assigns =
        !assignee.empty() && std::ranges::count(filing().assignees(), assignee) == 0;
    if (assigns) RETURN_IF_ERROR(host_.AddAssignee(filing().api_url(), assignee));
    return Change([&](Alert& alert) {
      v1::Filing& saved = *alert.mutable_filing();
      saved.set_told(headline);
      saved.set_closed(closes);
      for (const std::string& label : Lacking(report.labels(), saved.labels()))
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

  static void Apply(const results::AlertEvent& event, Alert& alert) {
    alert = results::NextAlert(std::move(alert), event, absl::Now());
  }

  static std::vector<std::string> Lacking(const auto& wanted, const auto& had) {
    std::vector<std::string> lacking;
    std::ranges::copy_if(wanted, std::back_inserter(lacking),
                         [&](const std::string& one) { return std::ranges::count(had, one) == 0; });
    return lacking;
  }

  absl::Status Change(const std::function<void(Alert&)>& change) {
    ASSIGN_OR_RETURN(alert_, library_.lab().Change(alert_.id(), change));
    return absl::OkStatus();
  }

  absl::StatusOr<v1::AlertReport> Report() {
    ASSIGN_OR_RETURN(alert_, library_.lab().Alert(alert_.id()));
    return library_.Report(alert_, output::Style::kMarkdown);
  }

  // The marker vouches for the text that came with it, so an edit shows whatever was forgotten.
  std::string MarkerStart() const { return absl::StrCat(kMarkerStart, filing().key(), " "); }
  std::string MarkedBody(const v1::AlertReport& report) const {
    const std::string body = host_.Escaped(report.body());
    return absl::StrCat(MarkerStart(), MarkOf(body), " ", MarkOf(report.title()), " -->\n", body);
  }

  bool IsUntouched(const Issue& issue) const {
    const std::string& body = issue.body;
    return body.starts_with(MarkerStart() + MarkOf(body.substr(body.find('\n') + 1)));
  }

  absl::Status Adopt(const Issue& issue, const v1::AlertReport& report,
                     const std::string& headline) {
    if (issue.api_url.empty()) return absl::UnknownError(host_.name() + "'s answer names no issue");
    return Change([&](Alert& alert) {
      Apply(events::IssueFiled{issue.url, issue.api_url}, alert);
      alert.mutable_filing()->set_told(headline);
      *alert.mutable_filing()->mutable_labels() = report.labels();
    });
  }

  // Takes in what people did to the issue.
  absl::Status Follow(const Issue& issue) {
    if (issue.closed == filing().closed() && issue.api_url == filing().api_url())
      return absl::OkStatus();
    return Change([&](Alert& alert) {
      const Alert::State before = alert.state();
      Apply(events::IssueObserved{host_.name(), issue.url, issue.api_url, issue.closed}, alert);
      // The issue need not be told what it has just said.
      if (alert.state() != before) alert.mutable_filing()->set_told(HeadlineOf(alert));
    });
  }

  absl::Status Comment(const std::string& headline) {
    const std::string marker = absl::StrCat(MarkerStart(), headline, " ",
                                            alert_.events().rbegin()->time().seconds(), " -->");
    ASSIGN_OR_RETURN(const std::optional<CodeHost::Comment> said,
                     host_.FindComment(filing().api_url(), [&](const CodeHost::Comment& comment) {
                       return comment.body.starts_with(marker);
                     }));
    if (said) return absl::OkStatus();
    const std::string news = text::EscapeMarkdown(results::AlertStatusText(alert_));
    return host_.AddComment(filing().api_url(), marker + "\n" + news).status();
  }

  absl::Status Edit(const v1::AlertReport& report) {
    using State = CodeHost::IssueEdit::State;
    // Neither host has a conditional write, so the issue is read at the last moment.
    RETURN_IF_ERROR(host_.AwaitTurn());
    ASSIGN_OR_RETURN(const Issue issue, host_.GetIssue(filing().api_url()));
    CodeHost::IssueEdit edit;
    if (IsUntouched(issue)) {
      edit.body = MarkedBody(report);
      if (absl::StrContains(issue.body, MarkOf(issue.title) + " -->")) edit.title = report.title();
    }
    if (results::IsOpen(alert_) == filing().closed()) {
      const bool fixed = alert_.state() == Alert::STATE_RECOVERED;
      edit.state = filing().closed() ? State::kOpen : (fixed ? State::kFixed : State::kNotPlanned);
    }
    if (!edit.body && edit.state == State::kAsItIs) return absl::OkStatus();
    return host_.EditIssue(issue.api_url, edit);
  }

  const Library& library_;
  CodeHost& host_;
  Alert alert_;
};

}  // namespace

bool IsForOutside(const v1::Settings& settings, const Alert& alert) {
  const bool usual = !alert.finding().old() && alert.confirmation() != v1::CONFIRMATION_PENDING &&
                     (alert.kind() == Alert::KIND_REGRESSION || settings.file_improvements());
  return results::IsOpen(alert) && (usual || alert.filing().asked());
}

bool NeedsIssueKept(const v1::Settings& settings, const Alert& brief) {
  const v1::Filing& filing = brief.filing();
  const bool filed = !filing.api_url().empty();
  if (filing.deleted() || (settings.dry_run() && (filed || filing.told() == kToldInDryRun)))
    return false;
  return filed || IsForOutside(settings, brief) || filing.has_attempt_time();
}

bool HasNewsForIssue(const Alert& brief) {
  return brief.filing().api_url().empty() || brief.filing().told() != HeadlineOf(brief);
}

absl::Status KeepIssue(const Library& library, CodeHost& host, const v1::Settings& settings,
                       uint64_t alert_id) {
  ASSIGN_OR_RETURN(const Alert alert, library.lab().Alert(alert_id));
  IssueKeeper keeper(library, host, alert);
  if (!NeedsIssueKept(settings, alert)) return keeper.NoteProblem("");
  if (settings.dry_run()) return keeper.Rehearse();
  absl::Status kept = alert.filing().api_url().empty() ? keeper.File(IsForOutside(settings, alert))
                                                       : keeper.Update();
  if (!absl::IsAborted(kept) && !absl::IsCancelled(kept))
    kept.Update(keeper.NoteProblem(text::ValidUtf8(kept.message())));
  return kept;
}

}  // namespace perflab::analyzer
