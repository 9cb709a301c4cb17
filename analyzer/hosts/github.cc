// GitHub's REST API, used as its documentation asks.
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "analyzer/hosts/code_host.h"
#include "analyzer/hosts/code_host_list.h"
#include "analyzer/hosts/json_fields.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

class GitHub final : public CodeHost {
 public:
  GitHub(const config::CodeHost& settings, std::string token, RestSession& session)
      : CodeHost({config::NameOf(settings.kind), settings.api, std::move(token),
                  "application/vnd.github+json", "x-ratelimit-"},
                 session),
        repositories_(settings.api + "/repos/"),
        repository_url_(repositories_ + settings.repository),
        issues_url_(repositories_ + settings.issues + "/issues") {}

  std::string PullRequestTerm() const override { return "pull request"; }
  std::string Escaped(const std::string& markdown) const override { return markdown; }

  // An author_association will not do: it counts members who can only read, and leaves out those
  // whose membership is private.
  absl::StatusOr<bool> MayPush(const User& user) override {
    if (user.login.empty()) return false;
    ASSIGN_OR_RETURN(const Json answer, rest().Get(repository_url_ + "/collaborators/" +
                                                       text::EscapeUrl(user.login) + "/permission",
                                                   {404}));
    // Every role, custom ones too, is given here as admin, write, read or none.
    const std::string permission = TextAt(answer, "/permission");
    return permission == "admin" || permission == "write";
  }

  absl::StatusOr<std::optional<Issue>> FindIssue(const std::string& marker,
                                                 absl::Time since) override {
    ASSIGN_OR_RETURN(const Json found,
                     rest().Find(issues_url_ + "?state=all&direction=asc&since=" + IsoTime(since),
                                 [&](const Json& issue) {
                                   return absl::StrContains(TextAt(issue, "/body"), marker);
                                 }));
    return found.is_null() ? std::nullopt : std::optional(IssueFrom(found));
  }

  absl::StatusOr<Issue> CreateIssue(const std::string& title, const std::string& body,
                                    const std::vector<std::string>& labels) override {
    ASSIGN_OR_RETURN(
        const Json issue,
        rest().Write("POST", issues_url_, {{"title", title}, {"body", body}, {"labels", labels}}));
    return IssueFrom(issue);
  }

  absl::StatusOr<Issue> GetIssue(const std::string& api_url) override {
    ASSIGN_OR_RETURN(const Json issue, rest().Get(api_url));
    return IssueFrom(issue);
  }

  absl::Status EditIssue(const std::string& api_url, const IssueEdit& edit) override {
    Json fields = Json::object();
    if (edit.title) fields["title"] = *edit.title;
    if (edit.body) fields["body"] = *edit.body;
    if (edit.state == IssueEdit::State::kOpen) {
      fields["state"] = "open";
    } else if (edit.state != IssueEdit::State::kUnchanged) {
      fields["state"] = "closed";
      fields["state_reason"] = edit.state == IssueEdit::State::kFixed ? "completed" : "not_planned";
    }
    return rest().Write("PATCH", api_url, fields).status();
  }

  absl::Status AddLabels(const std::string& api_url,
                         const std::vector<std::string>& labels) override {
    return rest().Write("POST", api_url + "/labels", {{"labels", labels}}).status();
  }

  absl::Status AddAssignee(const std::string& api_url, const std::string& login) override {
    return rest()
        .Write("POST", api_url + "/assignees", {{"assignees", Json::array({login})}})
        .status();
  }

  std::string ThreadOf(uint64_t pull_request) const override {
    return absl::StrCat(repository_url_, "/issues/", pull_request);
  }

  absl::StatusOr<std::optional<Comment>> FindComment(
      const std::string& thread, const std::function<bool(const Comment&)>& wanted) override {
    ASSIGN_OR_RETURN(const Json found, rest().Find(thread + "/comments", [&](const Json& one) {
      return wanted(CommentFrom(one));
    }));
    return found.is_null() ? std::nullopt : std::optional(CommentFrom(found));
  }

  absl::StatusOr<uint64_t> AddComment(const std::string& thread, const std::string& body) override {
    ASSIGN_OR_RETURN(const Json added,
                     rest().Write("POST", thread + "/comments", {{"body", body}}));
    return NumberAt(added, "/id");
  }

  absl::Status EditComment(const Comment& comment, const std::string& body) override {
    return rest().Write("PATCH", comment.api_url, {{"body", body}}).status();
  }

  absl::StatusOr<std::vector<PullRequestComment>> CommentsSince(absl::Time since) override {
    std::vector<PullRequestComment> comments;
    const auto take = [&](const Json& comment) {
      // The list has those of issues too, and only the address of a page tells them apart.
      const std::string issue = TextAt(comment, "/issue_url");
      const std::string last = issue.substr(issue.rfind('/') + 1);
      uint64_t number = 0;
      if (absl::StrContains(TextAt(comment, "/html_url"), "/pull/" + last + "#") &&
          absl::SimpleAtoi(last, &number))
        comments.push_back({number, CommentFrom(comment)});
    };
    RETURN_IF_ERROR(rest().ForEach(
        repository_url_ + "/issues/comments?since=" + IsoTime(since - absl::Seconds(1)), take));
    return comments;
  }

  absl::StatusOr<PullRequest> GetPullRequest(uint64_t number) override {
    ASSIGN_OR_RETURN(const Json pull, rest().Get(absl::StrCat(repository_url_, "/pulls/", number)));
    return PullRequestFrom(pull);
  }

  absl::StatusOr<std::vector<PullRequest>> OpenPullRequests(const std::string& base_branch,
                                                            absl::Time since) override {
    std::vector<PullRequest> pulls;
    const auto take_unless_old = [&](const Json& pull) {
      if (TimeAt(pull, "/updated_at") < since) return true;
      pulls.push_back(PullRequestFrom(pull));
      return false;
    };
    const std::string list =
        repository_url_ + "/pulls?state=open&sort=updated&direction=desc&base=";
    RETURN_IF_ERROR(rest().Find(list + text::EscapeUrl(base_branch), take_unless_old).status());
    return pulls;
  }

  // An entry of a repository's activity has the commit and the time together, so a record that
  // lags behind the pull request cannot vouch for a newer head.
  absl::StatusOr<std::optional<absl::Time>> PushTime(const PullRequest& pull) override {
    if (pull.head_repository.empty()) return std::nullopt;
    ASSIGN_OR_RETURN(const Json newest,
                     rest().Get(absl::StrCat(repositories_, pull.head_repository,
                                             "/activity?direction=desc&per_page=1&ref=",
                                             text::EscapeUrl("refs/heads/" + pull.head_branch)),
                                {403, 404, 422}));
    const absl::Time time = TimeAt(newest, "/0/timestamp");
    if (TextAt(newest, "/0/after") != pull.reference.head() || time == absl::InfinitePast())
      return std::nullopt;
    return time;
  }

  absl::StatusOr<std::vector<User>> Approvers(const PullRequest& pull) override {
    std::map<std::string, bool> approves;  // By reviewer, whose last word counts.
    const auto note = [&](const Json& review) {
      const std::string state = TextAt(review, "/state");
      if (state == "COMMENTED") return;
      approves[TextAt(review, "/user/login")] =
          state == "APPROVED" && TextAt(review, "/commit_id") == pull.reference.head();
    };
    RETURN_IF_ERROR(rest().ForEach(
        absl::StrCat(repository_url_, "/pulls/", pull.reference.number(), "/reviews"), note));
    std::vector<User> approvers;
    for (const auto& [login, approved] : approves) {
      if (approved) approvers.push_back({.login = login});
    }
    return approvers;
  }

  absl::Status SetStatus(const v1::PullRequest& pull, const std::string& name,
                         const CommitStatus& status) override {
    const Json fields = {
        {"state", StateName(status.state)}, {"description", status.description}, {"context", name}};
    return rest().Write("POST", repository_url_ + "/statuses/" + pull.head(), fields).status();
  }

 private:
  static const char* StateName(CommitStatus::State state) {
    if (state == CommitStatus::State::kPending) return "pending";
    if (state == CommitStatus::State::kSuccess) return "success";
    return state == CommitStatus::State::kFailure ? "failure" : "error";
  }

  static Issue IssueFrom(const Json& issue) {
    return {TextAt(issue, "/html_url"), TextAt(issue, "/url"), TextAt(issue, "/title"),
            TextAt(issue, "/body"), TextAt(issue, "/state") == "closed"};
  }

  static Comment CommentFrom(const Json& comment) {
    return {.id = NumberAt(comment, "/id"),
            .api_url = TextAt(comment, "/url"),
            .author = {NumberAt(comment, "/user/id"), TextAt(comment, "/user/login")},
            .body = TextAt(comment, "/body"),
            .create_time = TimeAt(comment, "/created_at"),
            .edited = TimeAt(comment, "/updated_at") != TimeAt(comment, "/created_at")};
  }

  static PullRequest PullRequestFrom(const Json& json) {
    PullRequest pull{.head_repository = TextAt(json, "/head/repo/full_name"),
                     .head_branch = TextAt(json, "/head/ref"),
                     .clone_url = TextAt(json, "/base/repo/clone_url"),
                     .open = TextAt(json, "/state") == "open",
                     .draft = FlagAt(json, "/draft")};
    pull.from_fork = pull.head_repository.empty() ||
                     pull.head_repository != TextAt(json, "/base/repo/full_name");
    pull.reference.set_number(NumberAt(json, "/number"));
    pull.reference.set_head(TextAt(json, "/head/sha"));
    pull.reference.set_base_branch(TextAt(json, "/base/ref"));
    return pull;
  }

  const std::string repositories_;
  const std::string repository_url_;
  const std::string issues_url_;
};

}  // namespace

std::unique_ptr<CodeHost> NewGitHub(const config::CodeHost& settings, std::string token,
                                    RestSession& session) {
  return std::make_unique<GitHub>(settings, std::move(token), session);
}

}  // namespace perflab::analyzer
