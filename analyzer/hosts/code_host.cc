#include "analyzer/hosts/code_host.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

template <typename Made>
WriteResult<Made> WriteResultOf(absl::StatusOr<Made> answer) {
  if (answer.ok()) return {.outcome = WriteOutcome::kWritten, .made = *std::move(answer)};
  const bool is_unknown = MayHaveBeenWritten(answer.status());
  return {.outcome = is_unknown ? WriteOutcome::kUnknown : WriteOutcome::kNotWritten,
          .error = answer.status()};
}

}  // namespace

WriteResult<CodeHost::Issue> CodeHost::TryCreateIssue(const std::string& title,
                                                      const std::string& body,
                                                      const std::vector<std::string>& labels) {
  return WriteResultOf(CreateIssue(title, body, labels));
}

WriteResult<uint64_t> CodeHost::TryAddComment(const std::string& thread, const std::string& body) {
  return WriteResultOf(AddComment(thread, body));
}

absl::StatusOr<std::optional<CodeHost::Issue>> CodeHost::GetIssueUnlessDeleted(
    const std::string& api_url) {
  absl::StatusOr<Issue> issue = GetIssue(api_url);
  if (WasDeleted(issue.status())) return std::nullopt;
  RETURN_IF_ERROR(issue.status());
  return *std::move(issue);
}

absl::StatusOr<std::optional<CodeHost::Comment>> CodeHost::FindMarkedComment(
    const std::string& thread, const std::string& marker) {
  return FindComment(thread,
                     [&](const Comment& comment) { return comment.body.starts_with(marker); });
}

}  // namespace perflab::analyzer
