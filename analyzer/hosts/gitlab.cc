// GitLab's REST API, version 4.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "analyzer/hosts/code_host.h"
#include "analyzer/hosts/code_host_list.h"
#include "analyzer/hosts/json_fields.h"
#include "analyzer/hosts/markdown.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr uint64_t kDeveloperAccess = 30;
constexpr int kMostMoves = 10;
// A note does not touch a merge request that has changed within the last minute.
constexpr absl::Duration kUntouchedFor = absl::Minutes(2);
// A new note may be saved twice.
constexpr absl::Duration kSavingTakes = absl::Seconds(1);
constexpr absl::string_view kMovedTo = "moved to ";

class GitLab final : public CodeHost {
 public:
  GitLab(const config::CodeHost& settings, std::string token, RestSession& session)
      : CodeHost({config::NameOf(settings.kind), settings.api, std::move(token), "application/json",
                  "ratelimit-"},
                 session),
        api_(settings.api),
        repository_url_(ProjectUrl(settings.repository)),
        issues_url_(ProjectUrl(settings.issues) + "/issues") {}

  std::string PullRequestTerm() const override { return "merge request"; }
  std::string Escaped(const std::string& markdown) const override {
    return EscapeForGitLab(markdown);
  }

  absl::StatusOr<bool> MayPush(const User& user) override {
    // With "all", those count whose role comes from a group.
    ASSIGN_OR_RETURN(const Json member,
                     rest().Get(absl::StrCat(repository_url_, "/members/all/", user.id), {404}));
    return NumberAt(member, "/access_level") >= kDeveloperAccess &&
           TextAt(member, "/state") == "active" &&
           TextAt(member, "/membership_state") != "awaiting";
  }

  absl::StatusOr<std::optional<Issue>> FindIssue(const std::string& marker,
                                                 absl::Time since) override {
    ASSIGN_OR_RETURN(
        const Json found,
        rest().Find(issues_url_ + "?state=all&sort=asc&updated_after=" + IsoTime(since),
                    [&](const Json& issue) {
                      return absl::StrContains(TextAt(issue, "/description"), marker);
                    }));
    return found.is_null() ? std::nullopt : std::optional(IssueFrom(found));
  }

  absl::StatusOr<Issue> CreateIssue(const std::string& title, const std::string& body,
                                    const std::vector<std::string>& labels) override {
    const Json fields = {
        {"title", title}, {"description", Escaped(body)}, {"labels", LabelList(labels)}};
    ASSIGN_OR_RETURN(const Json issue, rest().Write("POST", issues_url_, fields));
    return IssueFrom(issue);
  }

  absl::StatusOr<Issue> GetIssue(const std::string& api_url) override {
    ASSIGN_OR_RETURN(Json issue, rest().Get(api_url, {404}));
    if (issue.is_null()) {
      // So it also answers a token that has lost its access, but then for the whole list.
      RETURN_IF_ERROR(rest().Get(api_url.substr(0, api_url.rfind('/')) + "?per_page=1").status());
      return absl::DataLossError("the issue was deleted");
    }
    for (int moves = 0; NumberAt(issue, "/moved_to_id") != 0; ++moves) {
      if (moves == kMostMoves) return absl::FailedPreconditionError("the issue moves without end");
      ASSIGN_OR_RETURN(issue, SuccessorOf(issue));
    }
    return IssueFrom(issue);
  }

  absl::Status EditIssue(const std::string& api_url, const IssueEdit& edit) override {
    Json fields = Json::object();
    if (edit.title) fields["title"] = *edit.title;
    if (edit.body) fields["description"] = Escaped(*edit.body);
    if (edit.state != IssueEdit::State::kUnchanged)
      fields["state_event"] = edit.state == IssueEdit::State::kOpen ? "reopen" : "close";
    return rest().Write("PUT", api_url, fields).status();
  }

  absl::Status AddLabels(const std::string& api_url,
                         const std::vector<std::string>& labels) override {
    return rest().Write("PUT", api_url, {{"add_labels", LabelList(labels)}}).status();
  }

  absl::Status AddAssignee(const std::string& api_url, const std::string& login) override {
    ASSIGN_OR_RETURN(const Json users,
                     rest().Get(api_ + "/users?username=" + text::EscapeUrl(login)));
    const uint64_t added = NumberAt(users, "/0/id");
    if (added == 0) return absl::OkStatus();
    // The list is replaced as a whole. Where an issue can have but one assignee, the first stays.
    RETURN_IF_ERROR(AwaitWriteSlot());
    ASSIGN_OR_RETURN(const Json issue, rest().Get(api_url));
    std::vector<uint64_t> ids;
    std::ranges::transform(ListIn(issue, "assignees"), std::back_inserter(ids),
                           [](const Json& user) { return NumberAt(user, "/id"); });
    if (std::ranges::count(ids, added) > 0) return absl::OkStatus();
    ids.push_back(added);
    return rest().Write("PUT", api_url, {{"assignee_ids", ids}}).status();
  }

  std::string ThreadOf(uint64_t pull_request) const override {
    return absl::StrCat(repository_url_, "/merge_requests/", pull_request);
  }

  absl::StatusOr<std::optional<Comment>> FindComment(
      const std::string& thread, const std::function<bool(const Comment&)>& wanted) override {
    ASSIGN_OR_RETURN(const Json found,
                     rest().Find(thread + "/notes?sort=asc", [&](const Json& note) {
                       return !FlagAt(note, "/system") && wanted(CommentFrom(thread, note));
                     }));
    return found.is_null() ? std::nullopt : std::optional(CommentFrom(thread, found));
  }

  absl::StatusOr<uint64_t> AddComment(const std::string& thread, const std::string& body) override {
    ASSIGN_OR_RETURN(const Json added,
                     rest().Write("POST", thread + "/notes", {{"body", Escaped(body)}}));
    return NumberAt(added, "/id");
  }

  absl::Status EditComment(const Comment& comment, const std::string& body) override {
    return rest().Write("PUT", comment.api_url, {{"body", Escaped(body)}}).status();
  }

  absl::StatusOr<std::vector<PullRequestComment>> CommentsSince(absl::Time since) override {
    std::vector<uint64_t> numbers;
    RETURN_IF_ERROR(rest().ForEach(
        repository_url_ +
            "/merge_requests?state=all&sort=asc&updated_after=" + IsoTime(since - kUntouchedFor),
        [&](const Json& pull) { numbers.push_back(NumberAt(pull, "/iid")); }));
    std::vector<PullRequestComment> comments;
    for (const uint64_t number : numbers) {
      const std::string thread = ThreadOf(number);
      const auto take_unless_old = [&](const Json& note) {
        if (TimeAt(note, "/created_at") < since) return true;
        // A system note quotes titles and commits' subjects, in the name of whoever acted. A reply
        // to an internal one would be public.
        if (!FlagAt(note, "/system") && !FlagAt(note, "/internal"))
          comments.push_back({number, CommentFrom(thread, note)});
        return false;
      };
      RETURN_IF_ERROR(rest().Find(thread + "/notes?sort=desc", take_unless_old).status());
    }
    return comments;
  }

  absl::StatusOr<PullRequest> GetPullRequest(uint64_t number) override {
    ASSIGN_OR_RETURN(const Json project, rest().Get(repository_url_));
    ASSIGN_OR_RETURN(const Json pull, rest().Get(ThreadOf(number)));
    return PullRequestFrom(project, pull);
  }

  absl::StatusOr<std::vector<PullRequest>> OpenPullRequests(const std::string& base_branch,
                                                            absl::Time since) override {
    ASSIGN_OR_RETURN(const Json project, rest().Get(repository_url_));
    std::vector<PullRequest> pulls;
    const auto take_unless_old = [&](const Json& pull) {
      if (TimeAt(pull, "/updated_at") < since) return true;
      // A new one has no head until GitLab has prepared it.
      if (!TextAt(pull, "/sha").empty()) pulls.push_back(PullRequestFrom(project, pull));
      return false;
    };
    const std::string list =
        repository_url_ +
        "/merge_requests?state=opened&order_by=updated_at&sort=desc&target_branch=";
    RETURN_IF_ERROR(rest().Find(list + text::EscapeUrl(base_branch), take_unless_old).status());
    return pulls;
  }

  // Each push makes a version, and so can a change of the target branch. The newest comes first.
  absl::StatusOr<std::optional<absl::Time>> PushTime(const PullRequest& pull) override {
    absl::Time time = absl::InfinitePast();
    const auto is_of_other_head = [&](const Json& version) {
      if (TextAt(version, "/head_commit_sha") != pull.reference.head()) return true;
      time = TimeAt(version, "/created_at");
      return false;
    };
    RETURN_IF_ERROR(
        rest().Find(ThreadOf(pull.reference.number()) + "/versions", is_of_other_head).status());
    return time == absl::InfinitePast() ? std::nullopt : std::optional(time);
  }

  // An approval names no commit, and may outlast a push, so its time must tell.
  absl::StatusOr<std::vector<User>> Approvers(const PullRequest& pull) override {
    ASSIGN_OR_RETURN(const Json state,
                     rest().Get(ThreadOf(pull.reference.number()) + "/approvals"));
    const Json approvals = ListIn(state, "approved_by");
    std::vector<User> approvers;
    if (approvals.empty()) return approvers;
    // Asked second, so that it shows any push that came before those approvals.
    ASSIGN_OR_RETURN(const std::optional<absl::Time> pushed, PushTime(pull));
    for (const Json& approval : approvals) {
      if (pushed && *pushed < TimeAt(approval, "/approved_at"))
        approvers.push_back({NumberAt(approval, "/user/id"), TextAt(approval, "/user/username")});
    }
    return approvers;
  }

  // A merge request shows the statuses of the branch that it comes from. Few forks let the lab
  // write there, and then the commit gets its status in the project itself.
  absl::Status SetStatus(const v1::PullRequest& reference, const std::string& name,
                         const CommitStatus& status) override {
    ASSIGN_OR_RETURN(const PullRequest pull, GetPullRequest(reference.number()));
    const auto post = [&](const std::string& project, const std::string& ref,
                          const RestClient::ExpectedStatuses& expected) -> absl::StatusOr<bool> {
      const Json fields = {{"state", StateName(status.state)},
                           {"description", status.description},
                           {"name", name},
                           {"ref", ref}};
      const absl::StatusOr<Json> posted =
          rest().Write("POST", project + "/statuses/" + reference.head(), fields, expected);
      // It refuses to make pending what is so already.
      if (status.state == CommitStatus::State::kPending &&
          absl::StrContains(posted.status().message(), "Cannot transition status"))
        return true;
      RETURN_IF_ERROR(posted.status());
      return !posted->is_null();
    };
    if (!pull.from_fork) return post(repository_url_, pull.head_branch, {}).status();
    if (!pull.head_repository.empty()) {
      ASSIGN_OR_RETURN(const bool posted,
                       post(ProjectUrl(pull.head_repository), pull.head_branch, {403, 404}));
      if (posted) return absl::OkStatus();
    }
    return post(repository_url_, absl::StrCat("refs/merge-requests/", reference.number(), "/head"),
                {})
        .status();
  }

 private:
  static const char* StateName(CommitStatus::State state) {
    if (state == CommitStatus::State::kPending) return "pending";
    if (state == CommitStatus::State::kSuccess) return "success";
    return state == CommitStatus::State::kCancelled ? "canceled" : "failed";
  }

  static Json ListIn(const Json& json, const char* name) {
    return json.contains(name) && json[name].is_array() ? json[name] : Json::array();
  }

  static std::string LabelList(const std::vector<std::string>& labels) {
    return absl::StrJoin(labels, ",", [](std::string* list, const std::string& label) {
      *list += absl::StrReplaceAll(label, {{",", ";"}});
    });
  }

  static Comment CommentFrom(const std::string& thread, const Json& note) {
    return {.id = NumberAt(note, "/id"),
            .api_url = absl::StrCat(thread, "/notes/", NumberAt(note, "/id")),
            .author = {NumberAt(note, "/author/id"), TextAt(note, "/author/username")},
            .body = TextAt(note, "/body"),
            .create_time = TimeAt(note, "/created_at"),
            .edited = TimeAt(note, "/updated_at") > TimeAt(note, "/created_at") + kSavingTakes};
  }

  static PullRequest PullRequestFrom(const Json& project, const Json& json) {
    const uint64_t source = NumberAt(json, "/source_project_id");
    PullRequest pull{.head_repository = source == 0 ? "" : absl::StrCat(source),
                     .head_branch = TextAt(json, "/source_branch"),
                     .clone_url = TextAt(project, "/http_url_to_repo"),
                     .open = TextAt(json, "/state") == "opened",
                     .draft = FlagAt(json, "/draft"),
                     .from_fork = source == 0 || source != NumberAt(json, "/target_project_id")};
    pull.reference.set_number(NumberAt(json, "/iid"));
    pull.reference.set_head(TextAt(json, "/sha"));
    pull.reference.set_base_branch(TextAt(json, "/target_branch"));
    pull.reference.set_merge_request(true);
    return pull;
  }

  std::string ProjectUrl(const std::string& path_or_id) const {
    return api_ + "/projects/" + text::EscapeUrl(path_or_id);
  }

  Issue IssueFrom(const Json& issue) const {
    const uint64_t number = NumberAt(issue, "/iid");
    // By the project's id, which outlasts a change of its name.
    const std::string project = ProjectUrl(absl::StrCat(NumberAt(issue, "/project_id")));
    return {TextAt(issue, "/web_url"), number == 0 ? "" : absl::StrCat(project, "/issues/", number),
            TextAt(issue, "/title"), TextAt(issue, "/description"),
            TextAt(issue, "/state") == "closed"};
  }

  // A move closes the issue and makes a copy. Only an administrator may ask for that by its id, so
  // its place is read from the system note: "moved to group/name#12", or "name#12" in one group.
  absl::StatusOr<Json> SuccessorOf(const Json& issue) {
    const Issue moved = IssueFrom(issue);
    ASSIGN_OR_RETURN(
        const Json note, rest().Find(moved.api_url + "/notes?sort=desc", [](const Json& one) {
          return FlagAt(one, "/system") && absl::StartsWith(TextAt(one, "/body"), kMovedTo);
        }));
    if (!note.is_null()) {
      auto [project, number] = std::pair<std::string, std::string>(
          absl::StrSplit(TextAt(note, "/body").substr(kMovedTo.size()), '#'));
      const std::string own = TextAt(issue, "/references/full");
      if (!absl::StrContains(project, '/')) project.insert(0, own.substr(0, own.rfind('/') + 1));
      ASSIGN_OR_RETURN(
          Json copy, rest().Get(ProjectUrl(project) + "/issues/" + text::EscapeUrl(number), {404}));
      if (NumberAt(copy, "/id") == NumberAt(issue, "/moved_to_id")) return copy;
    }
    return absl::FailedPreconditionError(moved.url +
                                         " was moved to a project that the token cannot read");
  }

  const std::string api_;
  const std::string repository_url_;
  const std::string issues_url_;
};

}  // namespace

std::unique_ptr<CodeHost> NewGitLab(const config::CodeHost& settings, std::string token,
                                    RestSession& session) {
  return std::make_unique<GitLab>(settings, std::move(token), session);
}

}  // namespace perflab::analyzer
