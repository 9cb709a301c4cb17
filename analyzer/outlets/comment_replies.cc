#include "analyzer/outlets/comment_replies.h"

#include <algorithm>
#include <sstream>

#include "absl/time/clock.h"
#include "analyzer/hosts/comment_command.h"
#include "analyzer/hosts/markdown.h"
#include "analyzer/outlets/comment_requests.h"
#include "analyzer/outlets/pull_requests.h"
#include "analyzer/outlets/run_summary.h"
#include "common/output/page.h"
#include "common/protocol/time.h"
#include "common/system/log.h"
#include "common/text/escape.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kFetchTriedFor = absl::Minutes(10);
// As when its pull request was locked or deleted.
constexpr absl::Duration kReplyTriedFor = absl::Hours(7 * 24);
constexpr size_t kLongestRefusal = 1000;

class RequestAnswerer {
 public:
  // `request` is within `tracked`.
  RequestAnswerer(const ControllerClient& controller, CodeHost& host, const v1::Tracked& tracked,
                  v1::CommentRequest& request)
      : controller_(controller),
        host_(host),
        tracked_(tracked),
        project_(tracked.config().project()),
        settings_(tracked.config().settings()),
        request_(request) {}

  absl::Status Answer() {
    absl::Status advanced = Advance();
    if (!WasRejected(advanced) || Age() < kReplyTriedFor) return advanced;
    system::Log(project_, ": gave up on comment ", request_.comment(), ": ", advanced.message());
    return Finish();
  }

 private:
  absl::Status Advance() {
    if (request_.refusal().empty() && request_.run_id() == 0) {
      RETURN_IF_ERROR(Start());
      RETURN_IF_ERROR(Save());
    }
    if (!request_.refusal().empty()) {
      RETURN_IF_ERROR(Reply(absl::StrCat("**perflab:** Nothing was run for ", EscapedAuthor(), ". ",
                                         request_.refusal())));
      return Finish();
    }
    ASSIGN_OR_RETURN(const v1::Run run, controller_.Run(request_.run_id()));
    const bool ended = model::HasEnded(run.state());
    if (!ended && request_.told_pending()) return absl::OkStatus();
    RETURN_IF_ERROR(ReplyWithSummary(run));
    if (ended) return Finish();
    request_.set_told_pending(true);
    return Save();
  }

  absl::Duration Age() const {
    return absl::Now() + host_.clock_lead() - protocol::FromProto(request_.create_time());
  }
  absl::Status Save() const { return controller_.Save(project_, tracked_.comment_requests()); }
  std::string EscapedAuthor() const { return text::EscapeMarkdown(request_.author()); }

  absl::Status Finish() {
    v1::CommentRequest done;
    done.set_comment(request_.comment());
    done.set_number(request_.number());
    *done.mutable_create_time() = request_.create_time();
    done.set_done(true);
    request_ = done;
    return Save();
  }

  // Gives the request its run or its refusal.
  absl::Status Start() {
    const v1::PullRequest& pull = request_.asked().pull_request();
    // It may have been submitted just before a crash, also by an analyzer with another token.
    ASSIGN_OR_RETURN(const std::optional<v1::Run> earlier,
                     controller_.LatestRun(project_, pull.head(), [&](const v1::Run& run) {
                       return run.request().pull_request().comment() == pull.comment();
                     }));
    if (earlier) {
      request_.set_run_id(earlier->id());
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const Submission submission, Submit());
    const absl::Status& error = submission.error;
    if (submission.kind == Submission::Kind::kAccepted) {
      request_.set_run_id(submission.run.id());
    } else if (submission.kind == Submission::Kind::kCannotFetch) {
      if (Age() < kFetchTriedFor) return error;
      // What git said is not for the public.
      system::Log(project_, ": ", error.message());
      request_.set_refusal("The lab cannot fetch the repository, and its log says why.");
    } else {
      const std::string why = text::ValidUtf8(error.message().substr(0, kLongestRefusal));
      request_.set_refusal(
          absl::StrCat("The lab says: ", text::EscapeMarkdown(why), why.ends_with('?') ? "" : "."));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Submission> Submit() const {
    const v1::PullRequest& pull = request_.asked().pull_request();
    const v1::Watch* watch = WatchForRequests(tracked_, pull.base_branch());
    if (watch == nullptr) {
      return Submission{.kind = Submission::Kind::kRefused,
                        .error = NotFound("requests have been turned off")};
    }
    v1::RunRequest run = PullRequestRun(NarrowedRequest(watch->request(), request_.asked()),
                                        settings_, pull, request_.clone_url());
    run.set_priority(v1::PRIORITY_INTERACTIVE);
    // For a call that timed out, and that the controller is still at.
    run.set_request_id(absl::StrCat("comment ", pull.comment(), " of ", pull.head()));
    return controller_.SubmitRun(run);
  }

  absl::Status ReplyWithSummary(const v1::Run& run) {
    ASSIGN_OR_RETURN(const RunSummary summary, SummarizeRun(controller_, settings_, run));
    const std::string narrowing = CommandTextOf(request_.asked());
    std::ostringstream body;
    body << summary.verdict << " It was asked for by " << EscapedAuthor();
    if (narrowing.empty()) {
      body << ".\n";
    } else {
      body << " as follows, and so sets no commit status.\n\n";
      output::Page(body, output::Style::kMarkdown).Preformatted({narrowing});
    }
    body << '\n' << summary.details;
    RETURN_IF_ERROR(Reply(body.str()));
    if (!narrowing.empty() || settings_.dry_run()) return absl::OkStatus();
    return SetCommitStatus(host_, run, summary);
  }

  // Creates the one reply, or edits it.
  absl::Status Reply(const std::string& markdown) {
    if (settings_.dry_run()) {
      system::Log(project_, ": would reply on ", host_.PullRequestTerm(), " ", request_.number(),
                  ": ", markdown.substr(0, markdown.find('\n')));
      return absl::OkStatus();
    }
    const std::string marker = absl::StrCat(kMarkerStart, request_.key(), " -->\n");
    const std::string thread = host_.ThreadOf(request_.number());
    if (request_.reply() == 0 && !request_.has_attempt_time())
      return Create(thread, marker + markdown);
    ASSIGN_OR_RETURN(const std::optional<CodeHost::Comment> own,
                     host_.FindComment(thread, [&](const CodeHost::Comment& one) {
                       return request_.reply() == 0 ? one.body.starts_with(marker)
                                                    : one.id == request_.reply();
                     }));
    if (own) {
      request_.set_reply(own->id);
      return host_.EditComment(*own, marker + markdown);
    }
    // Somebody has deleted it.
    if (request_.reply() != 0) return absl::OkStatus();
    if (absl::Now() < protocol::FromProto(request_.attempt_time()) + kUnansweredWriteWait)
      return absl::UnknownError("waiting to see whether " + host_.name() + " took the reply");
    return Create(thread, marker + markdown);
  }

  absl::Status Create(const std::string& thread, const std::string& body) {
    RETURN_IF_ERROR(host_.AwaitWriteSlot());
    *request_.mutable_attempt_time() = protocol::ToProto(absl::Now());
    RETURN_IF_ERROR(Save());
    const WriteResult<uint64_t> comment = host_.TryAddComment(thread, body);
    if (comment.outcome == WriteOutcome::kUnknown) return comment.error;
    if (comment.outcome == WriteOutcome::kWritten) {
      request_.set_reply(comment.made);
    } else {
      request_.clear_attempt_time();
    }
    RETURN_IF_ERROR(Save());
    return comment.error;
  }

  const ControllerClient& controller_;
  CodeHost& host_;
  const v1::Tracked& tracked_;
  const std::string& project_;
  const v1::Settings& settings_;
  v1::CommentRequest& request_;
};

}  // namespace

absl::Status AnswerRequest(const ControllerClient& controller, CodeHost& host,
                           const std::string& project, uint64_t comment) {
  ASSIGN_OR_RETURN(v1::Tracked tracked, controller.Tracked(project));
  auto& requests = *tracked.mutable_comment_requests()->mutable_requests();
  const auto request = std::ranges::find(requests, comment, &v1::CommentRequest::comment);
  if (request == requests.end() || request->done()) return absl::OkStatus();
  return RequestAnswerer(controller, host, tracked, *request).Answer();
}

}  // namespace perflab::analyzer
