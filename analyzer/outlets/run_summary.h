// What a pull request is told of a run.
#pragma once

#include <string>

#include "analyzer/hosts/code_host.h"
#include "analyzer/controller_client/controller_client.h"

namespace perflab::analyzer {

struct Standing {
  CodeHost::CommitStatus status;
  std::string sentences;  // Markdown that gives the verdict, and names the run and its commit.
  std::string details;    // Markdown, which leaves room in a comment for a few lines more.
};

absl::StatusOr<Standing> StandingOf(const Lab& lab, const v1::Settings& settings,
                                    const v1::Run& run);

absl::Status SetStatusOf(CodeHost& host, const v1::Run& run, const Standing& standing);

}  // namespace perflab::analyzer
