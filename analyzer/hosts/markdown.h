// Markdown as code hosts read it. No I/O.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::analyzer {

// Every issue and comment that the lab writes starts with a hidden marker that begins so.
constexpr const char* kMarkerStart = "<!-- perflab ";

// The lines in which a comment's author speaks for themselves: none that is in a quote, a block of
// code or an HTML comment. They have no space at either end.
std::vector<absl::string_view> UnquotedLines(absl::string_view comment);

// Markdown whose text has been through EscapeMarkdown, in which GitLab too finds no quick action
// such as /close, and no reference such as !1. Escaping it again changes nothing.
std::string EscapeForGitLab(absl::string_view markdown);

}  // namespace perflab::analyzer
