#include "analyzer/outlets/pull_requests.h"

#include <sstream>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "analyzer/lab_reader.h"
#include "analyzer/matrix/gate.h"
#include "analyzer/report/alert.h"
#include "analyzer/report/tables.h"
#include "analyzer/report/top.h"
#include "analyzer/report/totals.h"
#include "common/output/quantity.h"
#include "common/results/alerts.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kShortestApproval = 7;
constexpr size_t kMostBenchmarksInComment = 32;
// Turning polling on must not measure every pull request that was ever left open.
constexpr absl::Duration kOldestPolled = absl::Hours(7 * 24);

uint64_t NumberOf(const Json& pull) { return pull.value("number", uint64_t{0}); }

// A fork's author could be anybody, and the lab would run what they wrote.
absl::StatusOr<bool> IsTrusted(GitHub& github, const Json& pull) {
  if (TextAt(pull, "/head/repo/full_name") == TextAt(pull, "/base/repo/full_name")) return true;
  std::map<std::string, bool> approves;  // By reviewer, whose last word counts.
  const auto note = [&](const Json& review) {
    const std::string state = TextAt(review, "/state");
    if (state != "COMMENTED") {
      approves[TextAt(review, "/user/login")] =
          state == "APPROVED" && TextAt(review, "/commit_id") == TextAt(pull, "/head/sha");
    }
    return false;
  };
  RETURN_IF_ERROR(
      github.Find(github.CodeUrl(absl::StrCat("/pulls/", NumberOf(pull), "/reviews")), note)
          .status());
  // A review's author_association will not do: it counts members who can only read, and leaves out
  // those whose membership is private.
  for (const auto& [login, approved] : approves) {
    if (!approved || login.empty()) continue;
    ASSIGN_OR_RETURN(const bool may_push, github.MayPush(login));
    if (may_push) return true;
  }
  return false;
}

absl::StatusOr<v1::Run> SubmitFor(const rpc::Peer& submitter, v1::RunRequest request,
                                  const v1::Settings& settings, const Json& pull) {
  // Its commit status is a gate.
  request.set_recheck(true);
  request.clear_criteria();
  *request.mutable_criteria()->mutable_rules() = settings.rules();
  request.mutable_pull_request()->set_number(NumberOf(pull));
  request.mutable_pull_request()->set_head(TextAt(pull, "/head/sha"));
  request.mutable_pull_request()->set_base_branch(TextAt(pull, "/base/ref"));
  // Only GitHub's own copy has the pull request's commits.
  v1::Repository& repository = *request.mutable_config()->mutable_repository();
  if (repository.pushed() || repository.location().starts_with("file://")) {
    repository.Clear();
    repository.set_location(TextAt(pull, "/base/repo/clone_url"));
  }
  return submitter.Call(&ControllerStub::SubmitRun, request, rpc::kBulkCall);
}

// It does so when the head has moved. A run that a person cancels is not started again.
absl::StatusOr<bool> WasCancelledByLab(const Lab& lab, const v1::Run& run) {
  if (run.state() != v1::STATE_CANCELLED) return false;
  ASSIGN_OR_RETURN(const v1::Lab self,
                   lab.peer().Call(&ControllerStub::GetLab, v1::GetLabRequest()));
  return std::ranges::count(run.jobs(), "cancelled by " + self.caller().name(), &v1::Job::message) >
         0;
}

// True if the pull request's latest run is of this head. An earlier one will
// not do: after a force push back to it, the comment is of another head.
absl::StatusOr<bool> HasRun(const Lab& lab, const std::string& project, const Json& pull) {
  const auto is_own = [&](const v1::Run& run) {
    return run.request().pull_request().number() == NumberOf(pull);
  };
  v1::ListRunsRequest request;
  request.set_project(project);
  request.set_revision(TextAt(pull, "/head/sha"));
  ASSIGN_OR_RETURN(const auto of_head, lab.peer().Call(&ControllerStub::ListRuns, request));
  const auto run = std::ranges::find_if(of_head.runs(), is_own);
  if (run == of_head.runs().end()) return false;
  ASSIGN_OR_RETURN(const bool was_outdated, WasCancelledByLab(lab, *run));
  if (was_outdated) return false;

  request.clear_revision();
  uint64_t latest = 0;
  RETURN_IF_ERROR(lab.peer().Pages(&ControllerStub::ListRuns, request, [&](const auto& page) {
    const auto found = std::ranges::find_if(page.runs(), is_own);
    if (found != page.runs().end()) latest = found->id();
    return latest == 0;
  }));
  return latest == run->id();
}

absl::Status Consider(const Lab& lab, GitHub& github, const v1::Settings& settings,
                      const v1::Watch& watch, const Json& pull) {
  std::string& known = github.memory().heads[NumberOf(pull)];
  const std::string head = TextAt(pull, "/head/sha");
  if (known == head) return absl::OkStatus();
  known.clear();
  ASSIGN_OR_RETURN(const bool has_run, HasRun(lab, watch.request().config().project(), pull));
  if (has_run) {
    known = head;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const bool trusted, IsTrusted(github, pull));
  if (!trusted) return absl::OkStatus();
  v1::RunRequest request = watch.request();
  request.clear_rounds();
  request.set_priority(v1::PRIORITY_INVESTIGATION);
  RETURN_IF_ERROR(SubmitFor(lab.peer(), std::move(request), settings, pull).status());
  known = head;
  return absl::OkStatus();
}

struct Standing {
  std::string state;  // Of the commit status.
  std::string description;
  std::string details;
};

std::string DetailsOf(const v1::Matrix& matrix) {
  for (size_t count = kMostBenchmarksInComment; count > 0; count /= 2) {
    std::ostringstream details;
    output::Page page(details, output::Style::kMarkdown);
    WriteWorst(matrix, count, page);
    if (details.str().size() < kLargestBody) return details.str();
  }
  return "";
}

absl::StatusOr<Standing> StandingOf(const Lab& lab, const v1::Settings& settings,
                                    const v1::Run& run) {
  if (!results::HasEnded(run.state())) return Standing{"pending", "Measuring"};
  if (run.state() == v1::STATE_CANCELLED) return Standing{"error", "The run was cancelled"};
  v1::MatrixRequest request;
  request.mutable_run()->set_run_id(run.id());
  request.mutable_run()->set_diff(1);
  *request.mutable_options()->mutable_rules() = settings.rules();
  ASSIGN_OR_RETURN(const v1::Matrix matrix, MatrixFromLab(lab.peer(), request));
  std::set<std::string> slower;
  for (const v1::Row& row : matrix.rows()) {
    if (std::ranges::count(row.cells(), v1::VERDICT_SLOWER, &v1::Cell::verdict) > 0)
      slower.insert(row.subject().benchmark());
  }
  const GateCounts counts = CountForGate({&matrix, 1});
  Standing standing{"success", "No benchmark was found slower", DetailsOf(matrix)};
  if (counts.doubtful > 0)
    absl::StrAppend(&standing.description, "; ",
                    output::Count(counts.doubtful, "inconclusive slowdown"));
  if (!slower.empty())
    standing = {"failure", "Slower in " + output::Count(slower.size(), "benchmark"),
                standing.details};
  if (ResultOf(counts, {}) > GateResult::kRegressed)
    standing = {"error", "No verdict: " + Described(counts), standing.details};
  if (run.state() == v1::STATE_FAILED) standing = {"error", "Some jobs failed", standing.details};
  return standing;
}

absl::Status Post(GitHub& github, const v1::Run& run, const Standing& standing,
                  const std::string& lab_key) {
  const v1::PullRequest& pull = run.request().pull_request();
  const std::string& project = run.request().config().project();
  const std::string marker = absl::StrCat(
      "<!-- perflab ", rpc::Digest(absl::StrCat(lab_key, project, pull.number())), " -->\n");
  const Json comment = {{"body", absl::StrCat(marker, "**perflab:** ", standing.description,
                                              ". Run ", run.id(), " compares ", pull.head(),
                                              " with its merge base.\n\n", standing.details)}};
  const std::string comments = github.CodeUrl(absl::StrCat("/issues/", pull.number(), "/comments"));
  ASSIGN_OR_RETURN(const Json own, github.Find(comments, [&](const Json& one) {
    return TextAt(one, "/body").starts_with(marker);
  }));
  RETURN_IF_ERROR((own.is_null() ? github.Write("POST", comments, comment)
                                 : github.Write("PATCH", TextAt(own, "/url"), comment))
                      .status());
  return github
      .Write("POST", github.CodeUrl("/statuses/" + pull.head()),
             {{"state", standing.state},
              {"description", standing.description},
              {"context", "perflab/" + project}})
      .status();
}

}  // namespace

absl::StatusOr<v1::Run> SubmitPullRequest(const Lab& lab, const rpc::Peer& submitter,
                                          const v1::SubmitPullRequestRequest& request) {
  const std::string& project = request.request().config().project();
  const absl::StatusOr<v1::Tracked> tracked = lab.Tracked(project);
  if (!absl::IsNotFound(tracked.status())) RETURN_IF_ERROR(tracked.status());
  if (!tracked.ok() || !tracked->config().settings().has_github()) {
    return BadInput("the lab does not know this project's GitHub repository; add a [github] table ",
                    "to perflab.toml, and run `perflab project configure`");
  }
  ASSIGN_OR_RETURN(const v1::Outlets outlets, lab.Outlets(project));
  GitHubMemory memory;
  GitHub github(tracked->config().settings().github(), outlets.github_token(), memory);
  ASSIGN_OR_RETURN(const Json pull,
                   github.Get(github.CodeUrl(absl::StrCat("/pulls/", request.number()))));
  const std::string head = TextAt(pull, "/head/sha");
  const bool vouched_for = request.approve().size() >= kShortestApproval &&
                           absl::StartsWithIgnoreCase(head, request.approve());
  ASSIGN_OR_RETURN(const bool trusted, vouched_for ? true : IsTrusted(github, pull));
  if (!trusted) {
    return BadInput("pull request ", request.number(),
                    " comes from a fork, and nobody with write access has approved its newest ",
                    "commit; read it, then approve it on GitHub or give --approve ", head);
  }
  return SubmitFor(submitter, request.request(), tracked->config().settings(), pull);
}

absl::Status PollPullRequests(const Lab& lab, GitHub& github, const v1::Settings& settings,
                              const v1::Watch& watch) {
  const std::string oldest =
      absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", absl::Now() - kOldestPolled, absl::UTCTimeZone());
  std::vector<Json> pulls;
  RETURN_IF_ERROR(github
                      .Find(github.CodeUrl("/pulls?state=open&sort=updated&direction=desc&base=" +
                                           text::EscapeUrl(watch.branch())),
                            [&](const Json& pull) {
                              if (TextAt(pull, "/updated_at") < oldest) return true;
                              if (!pull.value("draft", false)) pulls.push_back(pull);
                              return false;
                            })
                      .status());
  absl::Status considered;
  for (const Json& pull : pulls) considered.Update(Consider(lab, github, settings, watch, pull));
  return considered;
}

absl::Status PublishPullRequest(const Lab& lab, GitHub& github, const v1::Settings& settings,
                                const v1::PendingPullRequest& pending, const std::string& lab_key) {
  ASSIGN_OR_RETURN(const v1::Run run, lab.Run(pending.run_id()));
  if (!results::HasEnded(run.state()) && !settings.dry_run()) {
    ASSIGN_OR_RETURN(const Json pull,
                     github.Get(github.CodeUrl(absl::StrCat("/pulls/", pending.number()))));
    if (TextAt(pull, "/head/sha") != run.request().pull_request().head()) {
      github.memory().heads.erase(pending.number());
      return lab.Cancel(run.id());
    }
  }
  ASSIGN_OR_RETURN(const Standing standing, StandingOf(lab, settings, run));
  std::string& posted = github.memory().pull_requests[pending.number()];
  const std::string news = absl::StrCat(run.id(), standing.state);
  if (posted != news && !settings.dry_run()) RETURN_IF_ERROR(Post(github, run, standing, lab_key));
  posted = news;
  if (!results::HasEnded(run.state())) return absl::OkStatus();
  github.memory().pull_requests.erase(pending.number());
  return lab.peer().Call(&TrackingStub::FinishPullRequest, pending, rpc::kBulkCall).status();
}

}  // namespace perflab::analyzer
