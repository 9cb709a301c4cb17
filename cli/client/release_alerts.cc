#include "cli/client/release_alerts.h"

#include <set>

#include "absl/strings/strip.h"
#include "analyzer/release/alert_matching.h"

namespace perflab::cli {
namespace {

using analyzer::release::RevisionsBetween;

constexpr uint32_t kListedAtOnce = 1000;

absl::StatusOr<std::vector<v1::Alert>> BriefAlerts(const Client& lab, const std::string& project) {
  v1::ListAlertsRequest request;
  request.set_project(project);
  request.set_closed(true);
  request.set_page_size(kListedAtOnce);
  std::vector<v1::Alert> alerts;
  RETURN_IF_ERROR(lab.controller().ForEachPage(
      &TrackingStub::ListAlerts, request, [&](const v1::ListAlertsResponse& page) {
        alerts.insert(alerts.end(), page.alerts().begin(), page.alerts().end());
        return true;
      }));
  return alerts;
}

// Git knows the way between two commits, even if they are on different branches.
absl::Status AddCommits(const Client& lab, const v1::Matrix& matrix, RevisionsBetween& between) {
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

// Labels have no ancestors, but a place in a branch.
absl::Status AddPartOfBranch(const Client& lab, const v1::Matrix& matrix, const std::string& branch,
                             RevisionsBetween& between) {
  v1::ListRevisionsRequest request;
  request.set_project(matrix.project());
  request.set_branch(branch);
  request.set_page_size(kListedAtOnce);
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

absl::StatusOr<analyzer::release::LinkedAlert> WholeAlert(const Client& lab, uint64_t id,
                                                          absl::string_view web) {
  v1::AlertId asked;
  asked.set_id(id);
  analyzer::release::LinkedAlert linked;
  ASSIGN_OR_RETURN(linked.alert, lab.controller().Call(&TrackingStub::GetAlert, asked));
  const v1::Alert& alert = linked.alert;
  if (!web.empty()) {
    linked.link = absl::StrCat(web, "/alert?id=", id);
    if (alert.investigation() != 0)
      linked.culprit_link = absl::StrCat(web, "/investigation?id=", alert.investigation());
  }
  if (alert.culprit().empty()) return linked;
  v1::ResolveRevisionRequest culprit;
  culprit.set_project(alert.project());
  culprit.set_name(alert.culprit());
  // The mirror may have lost the commit, whose hash then stands alone.
  if (const auto commit = lab.controller().Call(&ControllerStub::ResolveRevision, culprit);
      commit.ok())
    linked.culprit_subject = commit->subject();
  return linked;
}

}  // namespace

absl::StatusOr<analyzer::release::Background> AlertsBetween(const Client& lab,
                                                            const v1::Matrix& matrix) {
  analyzer::release::Background background;
  RevisionsBetween between{.base = matrix.base().revision().id()};
  if (between.base == matrix.diff().revision().id()) return background;

  v1::ListAlertsRequest wait;
  wait.set_project(matrix.project());
  wait.set_page_size(1);
  wait.set_wait(true);
  if (!lab.controller().Call(&TrackingStub::ListAlerts, wait, rpc::kBulkCallTimeout).ok())
    background.notes.emplace_back(
        "Detection has not caught up, so alerts may be missing; perflab alerts says why.");
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts, BriefAlerts(lab, matrix.project()));
  if (alerts.empty()) return background;

  RETURN_IF_ERROR(AddCommits(lab, matrix, between));
  std::set<std::string> branches;
  for (const v1::Alert& alert : alerts) {
    if (branches.insert(alert.branch()).second)
      RETURN_IF_ERROR(AddPartOfBranch(lab, matrix, alert.branch(), between));
  }
  if (between.ids.empty())
    background.notes.emplace_back(
        "No alert is linked, since the lab knows no history that leads from the base to the diff.");
  const absl::string_view web =
      absl::StripSuffix(matrix.web_url().empty() ? lab.web() : matrix.web_url(), "/");
  for (const v1::Alert& alert : alerts) {
    if (!analyzer::release::LiesBetween(alert, between)) continue;
    ASSIGN_OR_RETURN(background.alerts.emplace_back(), WholeAlert(lab, alert.id(), web));
  }
  return background;
}

}  // namespace perflab::cli
