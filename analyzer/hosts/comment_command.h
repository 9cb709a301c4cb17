// The line of a comment that asks for a run: /perflab run 'Sort*' on arch=arm64. No I/O.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "perflab/v1/run.pb.h"

namespace perflab::analyzer {

constexpr const char* kCommentCommandUsage =
    "/perflab run ['GLOB'...] [on SELECTOR] [suite NAME] [configuration NAME] [rounds N] "
    "[at COMMIT]";

struct CommentCommand {
  v1::RunRequest asked;  // Only its filters, selector, suites, configurations and rounds.
  std::string commit;    // A hash or its start, in lower case. Empty if none is named.
};

// Empty if the comment does not address the lab. An error says what is wrong with its command.
std::optional<absl::StatusOr<CommentCommand>> ParseCommentCommand(absl::string_view comment);

// The command that asks for this. Empty if that is just "/perflab run".
std::string CommandTextOf(const v1::RunRequest& asked);

// A watch's request, changed as asked. Only machines that the watch may use are chosen. If the
// project passes patterns to its own commands, whatever a shell could act on becomes "?", which
// still matches it: such a command might hand its words to a second shell.
v1::RunRequest NarrowedRequest(v1::RunRequest watched, const v1::RunRequest& asked);

}  // namespace perflab::analyzer
