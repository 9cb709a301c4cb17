#pragma once

#include <string>

#include "analyzer/outlets/github.h"
#include "analyzer/tracker/lab.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// Submits the run with `submitter`'s token. A fork's commit must have been approved.
absl::StatusOr<v1::Run> SubmitPullRequest(const Lab& lab, const rpc::Peer& submitter,
                                          const v1::SubmitPullRequestRequest& request);

// Starts a run for each of the watched branch's pull requests whose head needs one.
absl::Status PollPullRequests(const Lab& lab, GitHub& github, const v1::Settings& settings,
                              const v1::Watch& watch);

// Posts how the run stands, or cancels it if the head has moved. `lab_key` marks the lab's comment.
absl::Status PublishPullRequest(const Lab& lab, GitHub& github, const v1::Settings& settings,
                                const v1::PendingPullRequest& pending, const std::string& lab_key);

}  // namespace perflab::analyzer
