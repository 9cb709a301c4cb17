#include "cli/client/release_alerts.h"

#include <set>

#include "absl/strings/strip.h"
#include "analyzer/release/alert_matching.h"

namespace perflab::cli {
namespace {

using analyzer::release::RevisionsBetween;

constexpr uint32_t kPageSize = 1000;

absl::StatusOr<std::vector<v1::Alert>> ListAllAlerts(const LabClient& lab,
                                                     const std::string& project) {
  v1::ListAlertsRequest request;
  request.set_project(project);
  request.set_closed(true);
  request.set_page_size(kPageSize);
  std::vector<v1::Alert> alerts;
  RETURN_IF_ERROR(lab.controller().ForEachPage(
      &TrackingStub::ListAlerts, request, [&](const v1::ListAlertsResponse& page) {
        alerts.insert(alerts.end(), page.alerts().begin(), page.alerts().end());
        return true;
      }));
  return alerts;
}

// Git knows the way between two commits, even if they are on different branches.
absl::Status AddCommits(const LabClient& lab, const v1::Matrix& matrix, RevisionsBetween& between) {
  v1::ListCommitsRequest request;
  request.set_project(matrix.project());
  request.set_base(between.base);
  request.set_last(matrix.diff().revision().id());
  while (true) {
    // A long range comes from its newest end.
    ASSIGN_OR_RETURN(const v1::Commits range,
                     lab.controller().Call(&TrackingStub::ListCommits, request));
    for (const v1::Revision& commit : range.commits()) between.ids.insert(commit.id());
    if (range.commits().empty() || range.commits(0).parents().empty()) return absl::OkStatus();
    request.set_last(range.commits(0).parents(0));
  }
}

// A release label has no ancestors, so its position in the branch is used.
absl::Status AddPartOfBranch(const LabClient& lab, const v1::Matrix& matrix,
                             const std::string& branch, RevisionsBetween& between) {
  v1::ListRevisionsRequest request;
  request.set_project(matrix.project());
  request.set_branch(branch);
  request.set_page_size(kPageSize);
  std::vector<std::string> passed;
  return lab.controller().ForEachPage(
      &ControllerStub::ListRevisions, request, [&](const v1::ListRevisionsResponse& page) {
        for (const v1::Revision& revision : page.revisions()) {
          if (revision.id() == between.base) {
            between.ids.insert(passed.begin(), passed.end());
            return false;
          }
          if (!passed.empty() || revision.id() == matrix.diff().revision().id())
            passed.push_back(revision.id());
        }
        return true;
      });
}

absl::StatusOr<analyzer::release::LinkedAlert> FetchLinkedAlert(const LabClient& lab, uint64_t id,
                                                                absl::string_view web) {
  analyzer::release::LinkedAlert linked;
  ASSIGN_OR_RETURN(linked.alert, lab.GetAlert(id));
  const v1::Alert& alert = linked.alert;
  if (!web.empty()) {
    linked.link = absl::StrCat(web, "/alert?id=", id);
    if (alert.investigation() != 0)
      linked.culprit_link = absl::StrCat(web, "/investigation?id=", alert.investigation());
  }
  if (alert.culprit().empty()) return linked;

  // The mirror may have lost the commit, whose hash then stands alone.
  if (const auto commit = lab.ResolveRevision(alert.project(), alert.culprit()); commit.ok())
    linked.culprit_subject = commit->subject();
  return linked;
}

}  // namespace

absl::StatusOr<analyzer::release::AlertsAndNotes> AlertsBetween(const LabClient& lab,
                                                                const v1::Matrix& matrix) {
  analyzer::release::AlertsAndNotes from_lab;
  RevisionsBetween between{.base = matrix.base().revision().id()};
  if (between.base == matrix.diff().revision().id()) return from_lab;

  v1::ListAlertsRequest wait;
  wait.set_project(matrix.project());
  wait.set_page_size(1);
  wait.set_wait(true);
  if (!lab.controller().Call(&TrackingStub::ListAlerts, wait, rpc::kBulkCallTimeout).ok())
    from_lab.notes.emplace_back(
        "Detection has not caught up, so alerts may be missing; perflab alerts says why.");
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts, ListAllAlerts(lab, matrix.project()));
  if (alerts.empty()) return from_lab;

  RETURN_IF_ERROR(AddCommits(lab, matrix, between));
  std::set<std::string> branches;
  for (const v1::Alert& alert : alerts) {
    if (branches.insert(alert.branch()).second)
      RETURN_IF_ERROR(AddPartOfBranch(lab, matrix, alert.branch(), between));
  }
  if (between.ids.empty())
    from_lab.notes.emplace_back(
        "No alert is linked, since the lab knows no history that leads from the base to the diff.");
  const absl::string_view web =
      absl::StripSuffix(matrix.web_url().empty() ? lab.web() : matrix.web_url(), "/");
  for (const v1::Alert& alert : alerts) {
    if (!analyzer::release::LiesBetween(alert, between)) continue;
    ASSIGN_OR_RETURN(from_lab.alerts.emplace_back(), FetchLinkedAlert(lab, alert.id(), web));
  }
  return from_lab;
}

}  // namespace perflab::cli
