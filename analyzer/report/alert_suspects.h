// The commits in an alert's range.
#pragma once

#include "absl/strings/string_view.h"
#include "analyzer/report/alert_context.h"
#include "common/output/page.h"

namespace perflab::analyzer {

// A table of about a quarter of `rows` commits. Nothing if the revisions are not commits.
void WriteSuspects(const AlertContext& context, size_t rows, output::Page& page);

// The pull request that a merge's or a squashed commit's subject names, or 0. GitLab's sign is '!'.
uint64_t PullRequestOf(absl::string_view subject, char sign = '#');

}  // namespace perflab::analyzer
