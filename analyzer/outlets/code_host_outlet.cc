#include "analyzer/outlets/code_host_outlet.h"

#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "analyzer/hosts/code_host_list.h"
#include "analyzer/outlets/comment_replies.h"
#include "analyzer/outlets/comment_requests.h"
#include "analyzer/outlets/issues.h"
#include "analyzer/outlets/pull_requests.h"
#include "common/protocol/time.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

// A key is one of these and then the body: an alert's id, a pull request's number, a branch, a
// comment's id or nothing.
constexpr const char* kIssueKey = "the issue of alert ";
constexpr const char* kPullRequestKey = "pull request ";
constexpr const char* kBranchKey = "the pull requests for ";
constexpr const char* kReplyKey = "the reply to comment ";
constexpr const char* kCommentsKey = "reading comments";
// An issue that was closed a hundred hours ago is looked at every hour.
constexpr int kAgeInPolls = 100;
// A little under 1, so that the next pass finds a message due.
constexpr double kShareOfIntervalWaited = 0.9;

class CodeHostOutlet final : public Outlet {
 public:
  CodeHostOutlet(config::CodeHost::Kind kind, const HistoryReader& history_reader,
                 std::string lab_key)
      : kind_(kind),
        history_reader_(history_reader),
        controller_(history_reader.controller()),
        pull_requests_(controller_, std::move(lab_key)),
        requests_(controller_) {}

  std::string name() const override { return config::NameOf(kind_); }
  bool IsSetUp(const v1::Settings& settings) const override {
    const std::optional<config::CodeHost> host = config::CodeHostOf(settings);
    return host && host->kind == kind_;
  }
  bool KeepsOrder() const override { return false; }

  absl::StatusOr<absl::Time> Collect(const ProjectSnapshot& project,
                                     const Enqueue& enqueue) override {
    const absl::Duration poll = config::CodeHostOf(project.settings())->poll;
    std::vector<v1::OutboxMessage> messages;
    const auto add = [&](const char* kind, const auto& body, bool has_news, absl::Duration every) {
      const std::string key = absl::StrCat(kind, body);
      absl::Time& last = collected_.try_emplace(key, absl::InfinitePast()).first->second;
      if (!has_news && absl::Now() < last + kShareOfIntervalWaited * every) return;
      last = absl::Now();
      messages.push_back(MessageOf(key, absl::StrCat(body)));
    };
    ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts,
                     controller_.Alerts(project.tracked.config().project(), /*whole=*/false));
    for (const v1::Alert& brief : alerts) {
      if (!NeedsIssueSync(project.settings(), brief)) continue;
      const absl::Duration age = absl::Now() - protocol::FromProto(brief.events().rbegin()->time());
      add(kIssueKey, brief.id(), HasNewsForIssue(brief),
          model::IsOpen(brief) ? poll : std::max(poll, age / kAgeInPolls));
    }
    for (const v1::PendingPullRequest& pending : project.tracked.pull_requests())
      add(kPullRequestKey, pending.number(), /*has_news=*/true, poll);
    for (const v1::Branch& branch : project.tracked.branches()) {
      if (branch.watch().pull_requests()) add(kBranchKey, branch.name(), /*has_news=*/false, poll);
    }
    if (WatchForRequests(project.tracked) != nullptr)
      add(kCommentsKey, "", /*has_news=*/false, poll);
    for (const v1::CommentRequest& request : project.tracked.comment_requests().requests()) {
      if (!request.done()) add(kReplyKey, request.comment(), !request.told_pending(), poll);
    }
    if (!messages.empty()) RETURN_IF_ERROR(enqueue(std::move(messages)));
    return absl::Now() + poll;
  }

  SendResult Send(const ProjectSnapshot& project, const v1::OutboxMessage& message) override {
    const std::unique_ptr<CodeHost> host = NewCodeHost(*config::CodeHostOf(project.settings()),
                                                       project.secrets.github_token(), session_);
    const absl::Status done = CarryOut(project, message, *host);
    return {done, std::max(session_.limited_until - absl::Now(), absl::ZeroDuration())};
  }

 private:
  // What a message names may have gone since, and then there is nothing to do.
  absl::Status CarryOut(const ProjectSnapshot& project, const v1::OutboxMessage& message,
                        CodeHost& host) {
    const v1::Settings& settings = project.settings();
    const std::string& project_name = project.tracked.config().project();
    if (message.key() == kCommentsKey) return requests_.Poll(host, project_name);
    if (message.key().starts_with(kBranchKey)) {
      const auto& branches = project.tracked.branches();
      const auto branch = std::ranges::find(branches, message.body(), &v1::Branch::name);
      if (branch == branches.end() || !branch->watch().pull_requests()) return absl::OkStatus();
      return pull_requests_.Poll(host, settings, branch->watch());
    }
    uint64_t number = 0;
    if (!absl::SimpleAtoi(message.body(), &number))
      return absl::DataLossError("the stored message names nothing");
    if (message.key().starts_with(kIssueKey))
      return SyncIssue(history_reader_, host, settings, number);
    if (message.key().starts_with(kReplyKey))
      return AnswerRequest(controller_, host, project_name, number);
    const auto& pending = project.tracked.pull_requests();
    const auto pull = std::ranges::find(pending, number, &v1::PendingPullRequest::number);
    if (pull == pending.end()) return absl::OkStatus();
    return pull_requests_.Publish(host, settings, *pull);
  }

  const config::CodeHost::Kind kind_;
  const HistoryReader& history_reader_;
  const ControllerClient& controller_;
  RestSession session_;
  PullRequestRuns pull_requests_;
  CommentRequestReader requests_;
  std::map<std::string, absl::Time> collected_;  // When each key last was.
};

}  // namespace

std::unique_ptr<Outlet> NewCodeHostOutlet(config::CodeHost::Kind kind,
                                          const OutletDependencies& dependencies) {
  return std::make_unique<CodeHostOutlet>(kind, dependencies.history_reader, dependencies.lab_key);
}

}  // namespace perflab::analyzer
