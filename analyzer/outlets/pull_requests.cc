#include "analyzer/outlets/pull_requests.h"

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "analyzer/hosts/code_host_list.h"
#include "analyzer/hosts/markdown.h"
#include "analyzer/outlets/run_summary.h"
#include "common/rpc/secrets.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kShortestApproval = 7;
// Turning polling on must not measure every pull request that was ever left open.
constexpr absl::Duration kOldestPolled = absl::Hours(7 * 24);

// A fork's author could be anybody, and the lab would run what they wrote.
absl::StatusOr<bool> IsTrusted(CodeHost& host, const CodeHost::PullRequest& pull) {
  if (!pull.from_fork) return true;
  ASSIGN_OR_RETURN(const std::vector<CodeHost::User> approvers, host.Approvers(pull));
  for (const CodeHost::User& approver : approvers) {
    ASSIGN_OR_RETURN(const bool may_push, host.MayPush(approver));
    if (may_push) return true;
  }
  return false;
}

// The lab cancels a run when the head has moved. A run that a person cancels is not started again.
absl::StatusOr<bool> WasCancelledByLab(const ControllerClient& controller, const v1::Run& run) {
  if (run.state() != v1::STATE_CANCELLED) return false;
  ASSIGN_OR_RETURN(const v1::Lab self,
                   controller.connection().Call(&ControllerStub::GetLab, v1::GetLabRequest()));
  return std::ranges::count(run.jobs(), "cancelled by " + self.caller().name(), &v1::Job::message) >
         0;
}

// True if the pull request's latest run is of this head. An earlier one will
// not do: after a force push back to it, the comment is of another head.
absl::StatusOr<bool> HasRun(const ControllerClient& controller, const std::string& project,
                            const v1::PullRequest& pull) {
  const auto is_own = [&](const v1::Run& run) {
    const v1::PullRequest& its = run.request().pull_request();
    return its.number() == pull.number() && its.comment() == 0;
  };
  ASSIGN_OR_RETURN(const std::optional<v1::Run> run,
                   controller.LatestRun(project, pull.head(), is_own));
  if (!run) return false;
  ASSIGN_OR_RETURN(const bool was_outdated, WasCancelledByLab(controller, *run));
  if (was_outdated) return false;
  ASSIGN_OR_RETURN(const std::optional<v1::Run> latest, controller.LatestRun(project, "", is_own));
  return latest && latest->id() == run->id();
}

absl::Status PostSummary(CodeHost& host, const v1::Run& run, const RunSummary& summary,
                         const std::string& lab_key) {
  const uint64_t number = run.request().pull_request().number();
  const std::string marker = absl::StrCat(
      kMarkerStart, rpc::Digest(absl::StrCat(lab_key, run.request().config().project(), number)),
      " -->\n");
  const std::string body = absl::StrCat(marker, summary.verdict, "\n\n", summary.details);
  const std::string thread = host.ThreadOf(number);
  ASSIGN_OR_RETURN(const std::optional<CodeHost::Comment> own,
                   host.FindMarkedComment(thread, marker));
  RETURN_IF_ERROR(own ? host.EditComment(*own, body) : host.AddComment(thread, body).status());
  return SetCommitStatus(host, run, summary);
}

}  // namespace

v1::RunRequest PullRequestRun(v1::RunRequest request, const v1::Settings& settings,
                              const v1::PullRequest& pull, const std::string& clone_url) {
  request.set_recheck(true);
  request.clear_criteria();
  *request.mutable_criteria()->mutable_rules() = settings.rules();
  *request.mutable_pull_request() = pull;
  // Only the host's own copy has the pull request's commits.
  v1::Repository& repository = *request.mutable_config()->mutable_repository();
  if (repository.pushed() || repository.location().starts_with("file://")) {
    repository.Clear();
    repository.set_location(clone_url);
  }
  return request;
}

absl::StatusOr<v1::Run> SubmitPullRequest(const ControllerClient& controller,
                                          const rpc::Client& submitter,
                                          const v1::SubmitPullRequestRequest& request) {
  const std::string& project = request.request().config().project();
  ASSIGN_OR_RETURN(const std::optional<v1::Tracked> tracked, controller.FindTracked(project));
  const v1::Settings settings = tracked ? tracked->config().settings() : v1::Settings();
  const std::optional<config::CodeHost> where = config::CodeHostOf(settings);
  if (!where) {
    return BadInput("the lab does not know this project's GitHub repository or GitLab project; ",
                    "add a [github] or [gitlab] table to perflab.toml, and run ",
                    "`perflab project configure`");
  }
  ASSIGN_OR_RETURN(const v1::Outlets outlets, controller.Outlets(project));
  RestSession session;
  const std::unique_ptr<CodeHost> host = NewCodeHost(*where, outlets.github_token(), session);
  ASSIGN_OR_RETURN(const CodeHost::PullRequest pull, host->GetPullRequest(request.number()));
  const bool approved_by_submitter =
      request.approve().size() >= kShortestApproval &&
      absl::StartsWithIgnoreCase(pull.reference.head(), request.approve());
  ASSIGN_OR_RETURN(const bool trusted, approved_by_submitter ? true : IsTrusted(*host, pull));
  if (!trusted) {
    return BadInput(host->PullRequestTerm(), " ", request.number(),
                    " comes from a fork, and nobody with write access has approved its newest ",
                    "commit; read it, then approve it on ", host->name(), " or give --approve ",
                    pull.reference.head());
  }
  return submitter.Call(&ControllerStub::SubmitRun,
                        PullRequestRun(request.request(), settings, pull.reference, pull.clone_url),
                        rpc::kBulkCallTimeout);
}

absl::Status PullRequestRuns::StartRunIfNeeded(CodeHost& host, const v1::Settings& settings,
                                               const v1::Watch& watch,
                                               const CodeHost::PullRequest& pull) {
  std::string& known = heads_[pull.reference.number()];
  if (known == pull.reference.head()) return absl::OkStatus();
  known.clear();
  ASSIGN_OR_RETURN(const bool has_run,
                   HasRun(controller_, watch.request().config().project(), pull.reference));
  if (!has_run) {
    ASSIGN_OR_RETURN(const bool trusted, IsTrusted(host, pull));
    if (!trusted) return absl::OkStatus();
    v1::RunRequest request =
        PullRequestRun(watch.request(), settings, pull.reference, pull.clone_url);
    request.clear_rounds();
    request.set_priority(v1::PRIORITY_INVESTIGATION);
    RETURN_IF_ERROR(controller_.connection()
                        .Call(&ControllerStub::SubmitRun, request, rpc::kBulkCallTimeout)
                        .status());
  }
  known = pull.reference.head();
  return absl::OkStatus();
}

absl::Status PullRequestRuns::Poll(CodeHost& host, const v1::Settings& settings,
                                   const v1::Watch& watch) {
  ASSIGN_OR_RETURN(const std::vector<CodeHost::PullRequest> pulls,
                   host.OpenPullRequests(watch.branch(), absl::Now() - kOldestPolled));
  absl::Status status;
  for (const CodeHost::PullRequest& pull : pulls) {
    if (!pull.draft) status.Update(StartRunIfNeeded(host, settings, watch, pull));
  }
  return status;
}

absl::Status PullRequestRuns::Publish(CodeHost& host, const v1::Settings& settings,
                                      const v1::PendingPullRequest& pending) {
  ASSIGN_OR_RETURN(const v1::Run run, controller_.Run(pending.run_id()));
  const bool ended = model::HasEnded(run.state());
  if (!ended && !settings.dry_run()) {
    ASSIGN_OR_RETURN(const CodeHost::PullRequest pull, host.GetPullRequest(pending.number()));
    if (pull.reference.head() != run.request().pull_request().head()) {
      heads_.erase(pending.number());
      return controller_.CancelRun(run.id());
    }
  }
  ASSIGN_OR_RETURN(const RunSummary summary, SummarizeRun(controller_, settings, run));
  std::string& posted = posted_[pending.number()];
  if (posted != summary.verdict && !settings.dry_run())
    RETURN_IF_ERROR(PostSummary(host, run, summary, lab_key_));
  posted = summary.verdict;
  if (!ended) return absl::OkStatus();
  posted_.erase(pending.number());
  return controller_.connection()
      .Call(&TrackingStub::FinishPullRequest, pending, rpc::kBulkCallTimeout)
      .status();
}

}  // namespace perflab::analyzer
