// A pull request's own run, which follows its head, with one comment and a commit status.
#pragma once

#include <map>
#include <string>

#include "analyzer/controller_client/controller_client.h"
#include "analyzer/hosts/code_host.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// `request`, made to compare the pull request with its merge base as a gate.
v1::RunRequest PullRequestRun(v1::RunRequest request, const v1::Settings& settings,
                              const v1::PullRequest& pull, const std::string& clone_url);

// Submits the run with `submitter`'s token. A fork's commit must have been approved.
absl::StatusOr<v1::Run> SubmitPullRequest(const ControllerClient& controller,
                                          const rpc::Client& submitter,
                                          const v1::SubmitPullRequestRequest& request);

// Those of one project. What it remembers only saves requests. For one thread.
class PullRequestRuns {
 public:
  // `lab_key` marks the lab's comments.
  PullRequestRuns(const ControllerClient& controller, std::string lab_key)
      : controller_(controller), lab_key_(std::move(lab_key)) {}

  // Starts a run for each of the watched branch's pull requests whose head needs one.
  absl::Status Poll(CodeHost& host, const v1::Settings& settings, const v1::Watch& watch);

  // Posts how the run stands, or cancels it if the head has moved.
  absl::Status Publish(CodeHost& host, const v1::Settings& settings,
                       const v1::PendingPullRequest& pending);

 private:
  absl::Status StartRunIfNeeded(CodeHost& host, const v1::Settings& settings,
                                const v1::Watch& watch, const CodeHost::PullRequest& pull);

  const ControllerClient& controller_;
  const std::string lab_key_;
  std::map<uint64_t, std::string> posted_;  // What each was last told.
  std::map<uint64_t, std::string> heads_;   // Of each, once it is known to have its run.
};

}  // namespace perflab::analyzer
