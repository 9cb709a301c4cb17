#pragma once

#include <string>

#include "analyzer/outlets/github.h"
#include "analyzer/tracker/lab.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// Submits the run with `submitter`'s token. A fork's commit must have been approved.
absl::StatusOr<v1::Run> SubmitPullRequest(const Lab& lab, const rpc::Peer& submitter,
                                          const v1::SubmitPullRequestRequest& request);

// Starts and cancels the runs that watches ask for, and posts how every pending one stands.
// `lab_key` marks the lab's own comment. Failures are logged, and tried again later.
void KeepPullRequests(const Lab& lab, GitHub& github, const v1::Tracked& tracked,
                      const std::string& lab_key);

}  // namespace perflab::analyzer
