#include "analyzer/outlets/comment_requests.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "analyzer/hosts/comment_command.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

// A host's lists may lag, so each poll reads this much again. It is also how often the time read is
// stored: until then the same question gets the same answer, which is cheap.
constexpr absl::Duration kPollOverlap = absl::Minutes(5);
// After a long outage, nobody waits for older ones.
constexpr absl::Duration kOldestRequest = absl::Hours(24);
constexpr absl::Duration kDoneKeptFor = absl::Hours(1);
constexpr int kMostOpenRequests = 100;

// From when comments must be read, by our clock.
absl::Time UnreadSince(const v1::Tracked& tracked) {
  absl::Time turned_on = absl::InfiniteFuture();
  for (const v1::Branch& branch : tracked.branches()) {
    if (branch.watch().has_requests_time())
      turned_on = std::min(turned_on, protocol::FromProto(branch.watch().requests_time()));
  }
  return std::max({turned_on, absl::Now() - kOldestRequest,
                   protocol::FromProto(tracked.comment_requests().read_time()) - kPollOverlap});
}

std::string InCodeBlock(const std::string& line) { return "\n\n```\n" + line + "\n```"; }

// Why the request is refused. Empty if whoever wrote the comment can be taken to have meant this
// head.
absl::StatusOr<std::string> RefusalOfHead(CodeHost& host, const CodeHost::PullRequest& pull,
                                          const CodeHost::Comment& comment,
                                          const std::string& named_commit) {
  const std::string& head = pull.reference.head();
  if (!pull.open) return absl::StrCat("This ", host.PullRequestTerm(), " is not open.");
  if (!head.starts_with(named_commit))
    return absl::StrCat("The head is ", text::EscapeMarkdown(head), ", and not ", named_commit,
                        ".");
  // The start of a hash is easily made to fit another commit.
  if (!pull.from_fork || named_commit == head) return "";
  ASSIGN_OR_RETURN(const std::optional<absl::Time> pushed, host.PushTime(pull));
  if (pushed && *pushed < comment.create_time) return "";
  return absl::StrCat(
      "The head comes from a fork, and ",
      pushed ? "was pushed after the comment" : host.name() + " does not say when it was pushed",
      ". Read it, then ask again with its whole hash:", InCodeBlock("/perflab run at " + head));
}

// Fills in what to run, or the refusal.
absl::Status FillInRequest(CodeHost& host, const CodeHost::Comment& comment,
                           const absl::StatusOr<CommentCommand>& command,
                           v1::CommentRequest& request) {
  if (comment.edited) {
    // Others can edit a comment, and it would keep its author and its time.
    request.set_refusal("The comment had been changed when the lab read it. Write a new one.");
  } else if (!command.ok()) {
    request.set_refusal(absl::StrCat(
        "The command cannot be read: ", text::EscapeMarkdown(command.status().message()),
        ". Its form is:", InCodeBlock(kCommentCommandUsage)));
  } else {
    ASSIGN_OR_RETURN(const CodeHost::PullRequest pull, host.GetPullRequest(request.number()));
    ASSIGN_OR_RETURN(*request.mutable_refusal(),
                     RefusalOfHead(host, pull, comment, command->commit));
    *request.mutable_asked() = command->asked;
    v1::PullRequest& reference = *request.mutable_asked()->mutable_pull_request() = pull.reference;
    reference.set_comment(comment.id);
    request.set_clone_url(pull.clone_url);
  }
  return absl::OkStatus();
}

}  // namespace

const v1::Watch* WatchForRequests(const v1::Tracked& tracked, const std::string& base_branch) {
  const v1::Watch* best = nullptr;
  for (const v1::Branch& branch : tracked.branches()) {
    if (!branch.watch().has_requests_time()) continue;
    if (branch.name() == base_branch) return &branch.watch();
    if (best == nullptr || branch.main()) best = &branch.watch();
  }
  return best;
}

absl::Status CommentRequestReader::AddRequestIfCommand(CodeHost& host,
                                                       const CodeHost::PullRequestComment& found,
                                                       std::map<std::string, bool>& may_push,
                                                       v1::CommentRequests& stored) {
  const CodeHost::Comment& comment = found.comment;
  if (ignored_.contains(comment.id) ||
      std::ranges::count(stored.requests(), comment.id, &v1::CommentRequest::comment) > 0)
    return absl::OkStatus();
  const std::optional<absl::StatusOr<CommentCommand>> command = ParseCommentCommand(comment.body);
  if (!command) return absl::OkStatus();
  if (!may_push.contains(comment.author.login)) {
    ASSIGN_OR_RETURN(const bool may, host.MayPush(comment.author));
    may_push[comment.author.login] = may;
  }
  if (!may_push[comment.author.login]) {
    ignored_[comment.id] = comment.create_time;
    return absl::OkStatus();
  }
  if (std::ranges::count(stored.requests(), false, &v1::CommentRequest::done) >=
      kMostOpenRequests) {
    return absl::ResourceExhaustedError(
        absl::StrCat(kMostOpenRequests, " requests are under way, so newer ones wait"));
  }
  v1::CommentRequest request;
  request.set_comment(comment.id);
  request.set_number(found.number);
  *request.mutable_create_time() = protocol::ToProto(comment.create_time);
  request.set_author(comment.author.login);
  ASSIGN_OR_RETURN(*request.mutable_key(), rpc::NewToken());
  RETURN_IF_ERROR(FillInRequest(host, comment, *command, request));
  *stored.add_requests() = std::move(request);
  return absl::OkStatus();
}

absl::Status CommentRequestReader::Poll(CodeHost& host, const std::string& project) {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(project));
  if (WatchForRequests(tracked) == nullptr) return absl::OkStatus();
  const absl::Time started = absl::Now();
  const absl::Duration lead = host.clock_lead();
  // GitHub's times are cut to whole seconds.
  const absl::Time since = absl::FromUnixSeconds(absl::ToUnixSeconds(UnreadSince(tracked) + lead));
  ASSIGN_OR_RETURN(std::vector<CodeHost::PullRequestComment> comments, host.CommentsSince(since));
  // Its answer has shown that this was the wrong time to ask for. The next poll does better.
  if (host.clock_lead() != lead) return absl::OkStatus();
  std::erase_if(comments, [&](const auto& one) { return one.comment.create_time < since; });
  std::ranges::sort(comments, {}, [](const auto& one) { return one.comment.id; });
  std::erase_if(ignored_, [&](const auto& one) { return one.second < since; });

  v1::CommentRequests stored = tracked.comment_requests();
  std::map<std::string, bool> may_push;
  absl::Status status;
  for (const CodeHost::PullRequestComment& found : comments)
    status.Update(AddRequestIfCommand(host, found, may_push, stored));
  const bool moves_on =
      status.ok() && protocol::FromProto(stored.read_time()) + kPollOverlap < started;
  if (!moves_on && stored.requests_size() == tracked.comment_requests().requests_size())
    return status;
  if (moves_on) *stored.mutable_read_time() = protocol::ToProto(started);
  auto& requests = *stored.mutable_requests();
  const auto forgotten = std::ranges::remove_if(requests, [&](const v1::CommentRequest& one) {
    return one.done() && protocol::FromProto(one.create_time()) < since - kDoneKeptFor;
  });
  requests.erase(forgotten.begin(), forgotten.end());
  RETURN_IF_ERROR(controller_.Save(project, stored));
  return status;
}

}  // namespace perflab::analyzer
