// Where a project's issues and pull requests are: GitHub, or GitLab with its merge requests and
// notes. Errors are those of RestClient, and times are by the host's clock. For one thread.
// To add a host, implement this in a file of its own and list it in code_host_list.h.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/hosts/rest_client.h"
#include "config/code_host.h"
#include "perflab/v1/run.pb.h"

namespace perflab::analyzer {

// By then a host has long since carried out a write that it did not answer, or dropped it.
constexpr absl::Duration kUnansweredWriteWait = absl::Minutes(2);

// What came of a write that must not be carried out twice.
enum class WriteOutcome : uint8_t {
  kWritten,
  kNotWritten,
  kUnknown,  // There was no clear answer. Look for what it made before writing again.
};

template <typename Made>
struct WriteResult {
  WriteOutcome outcome = WriteOutcome::kNotWritten;
  Made made = {};      // If it was written.
  absl::Status error;  // Otherwise, why not.
};

class CodeHost {
 public:
  struct User {
    uint64_t id = 0;
    std::string login;
  };

  struct Issue {
    std::string url;
    std::string api_url;
    std::string title;
    std::string body;
    bool closed = false;
  };

  struct IssueEdit {
    enum class State : uint8_t { kUnchanged, kOpen, kFixed, kNotPlanned };

    std::optional<std::string> title;
    std::optional<std::string> body;
    State state = State::kUnchanged;
  };

  struct Comment {
    uint64_t id = 0;
    std::string api_url;
    User author;
    std::string body;
    absl::Time create_time;
    bool edited = false;
  };

  struct PullRequestComment {
    uint64_t number = 0;
    Comment comment;
  };

  struct PullRequest {
    v1::PullRequest reference;    // As a run names it.
    std::string head_repository;  // As the API names it. Empty if it was deleted.
    std::string head_branch;
    std::string clone_url;  // Of the repository that it is for.
    bool open = false;
    bool draft = false;
    bool from_fork = true;
  };

  struct CommitStatus {
    enum class State : uint8_t { kPending, kSuccess, kFailure, kError, kCancelled };

    State state = State::kPending;
    std::string description;
  };

  virtual ~CodeHost() = default;

  const std::string& name() const { return rest_.api().host; }
  // How far its clock is ahead of ours, as of its last answer.
  absl::Duration clock_lead() const { return rest_.clock_lead(); }
  // Waits until a write may be sent, or says why none may for now.
  absl::Status AwaitWriteSlot() { return rest_.AwaitWriteSlot(); }

  // "pull request", or its own word for one.
  virtual std::string PullRequestTerm() const = 0;
  // A body as it is written there: with the host's own markup escaped too. Escaping that again
  // changes nothing.
  virtual std::string Escaped(const std::string& markdown) const = 0;

  // Whether the user may push to the repository of the code. False if there is no such user.
  virtual absl::StatusOr<bool> MayPush(const User& user) = 0;

  // The oldest issue whose body has `marker`, of those that changed since then.
  virtual absl::StatusOr<std::optional<Issue>> FindIssue(const std::string& marker,
                                                         absl::Time since) = 0;
  virtual absl::StatusOr<Issue> CreateIssue(const std::string& title, const std::string& body,
                                            const std::vector<std::string>& labels) = 0;
  WriteResult<Issue> TryCreateIssue(const std::string& title, const std::string& body,
                                    const std::vector<std::string>& labels);
  // Follows it if it was moved. WasDeleted holds for the error if it is gone.
  virtual absl::StatusOr<Issue> GetIssue(const std::string& api_url) = 0;
  // The same, but empty if it is gone.
  absl::StatusOr<std::optional<Issue>> GetIssueUnlessDeleted(const std::string& api_url);
  virtual absl::Status EditIssue(const std::string& api_url, const IssueEdit& edit) = 0;
  virtual absl::Status AddLabels(const std::string& api_url,
                                 const std::vector<std::string>& labels) = 0;
  // Does nothing for somebody who cannot be assigned.
  virtual absl::Status AddAssignee(const std::string& api_url, const std::string& login) = 0;

  // A thread is an issue's `api_url`, or this.
  virtual std::string ThreadOf(uint64_t pull_request) const = 0;
  // The oldest for which `wanted` holds.
  virtual absl::StatusOr<std::optional<Comment>> FindComment(
      const std::string& thread, const std::function<bool(const Comment&)>& wanted) = 0;
  // The oldest that starts with `marker`.
  absl::StatusOr<std::optional<Comment>> FindMarkedComment(const std::string& thread,
                                                           const std::string& marker);
  // Gives its id.
  virtual absl::StatusOr<uint64_t> AddComment(const std::string& thread,
                                              const std::string& body) = 0;
  WriteResult<uint64_t> TryAddComment(const std::string& thread, const std::string& body);
  virtual absl::Status EditComment(const Comment& comment, const std::string& body) = 0;
  // All that people wrote on pull requests since then, and perhaps earlier ones.
  virtual absl::StatusOr<std::vector<PullRequestComment>> CommentsSince(absl::Time since) = 0;

  virtual absl::StatusOr<PullRequest> GetPullRequest(uint64_t number) = 0;
  // Those for this branch that changed since then.
  virtual absl::StatusOr<std::vector<PullRequest>> OpenPullRequests(const std::string& base_branch,
                                                                    absl::Time since) = 0;
  // When its head became its head, if the host has a record of that. Never a commit's own date,
  // which is whatever its author says.
  virtual absl::StatusOr<std::optional<absl::Time>> PushTime(const PullRequest& pull) = 0;
  // Whoever has approved its present head, whether or not they may push.
  virtual absl::StatusOr<std::vector<User>> Approvers(const PullRequest& pull) = 0;
  virtual absl::Status SetStatus(const v1::PullRequest& pull, const std::string& name,
                                 const CommitStatus& status) = 0;

 protected:
  CodeHost(RestApi api, RestSession& session) : rest_(std::move(api), session) {}

  RestClient& rest() { return rest_; }

 private:
  RestClient rest_;
};

}  // namespace perflab::analyzer
