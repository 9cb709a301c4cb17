// Reads the flags of a suite's command, and writes filters to add to it.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::formats {

// The words of a shell command, without their quotes. Nothing is expanded.
std::vector<std::string> SplitCommand(absl::string_view command);

// The value of the last of these flags in `command`, given as "flag=value" or "flag value". Empty
// text if it ends the command.
std::optional<std::string> FlagValue(absl::string_view command,
                                     std::initializer_list<absl::string_view> flags);

// True if the shell would change `word`, so that it cannot be repeated in another argument.
bool IsExpandedByShell(absl::string_view word);

// "^(a|b)$".
std::string ExactlyOneOf(std::span<const std::string> names);

}  // namespace perflab::formats
