// What a pull request is told of a run.
#pragma once

#include <string>

#include "analyzer/controller_client/controller_client.h"
#include "analyzer/hosts/code_host.h"

namespace perflab::analyzer {

struct RunSummary {
  CodeHost::CommitStatus status;
  std::string verdict;  // Markdown that gives the verdict, and names the run and its commit.
  std::string details;  // Markdown, which leaves room in a comment for a few lines more.
};

absl::StatusOr<RunSummary> SummarizeRun(const ControllerClient& controller,
                                        const v1::Settings& settings, const v1::Run& run);

absl::Status SetCommitStatus(CodeHost& host, const v1::Run& run, const RunSummary& summary);

}  // namespace perflab::analyzer
