#include "cli/display/run_failures.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "cli/command_line/console.h"
#include "common/output/quantity.h"
#include "model/run_queries.h"

namespace perflab::cli {

uint32_t ReportFailures(const v1::Run& run) {
  uint32_t count = 0;
  for (const v1::Job& job : run.jobs()) {
    if (job.state() != v1::STATE_FAILED && job.state() != v1::STATE_CANCELLED) continue;
    ++count;
    const std::string prefix = absl::StrCat("perflab: ", model::ShortName(job), ": ");
    if (!job.message().empty()) Say(prefix, job.message());
    for (const v1::StepFailure& failure : job.failures()) {
      Say(prefix, failure.message());
      const absl::string_view tail = absl::StripTrailingAsciiWhitespace(failure.log_tail());
      if (!tail.empty()) Say("  | ", absl::StrReplaceAll(tail, {{"\n", "\n  | "}}));
    }
    const uint32_t unlisted = job.failure_count() - static_cast<uint32_t>(job.failures_size());
    if (unlisted > 0) Say(prefix, "and ", output::CountText(unlisted, "more failure"));
  }
  return count;
}

}  // namespace perflab::cli
