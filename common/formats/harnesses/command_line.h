// What the harness adapters share: looking at a command, writing filters and reading lists.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace perflab::formats {

// The words of a shell command, without their quotes. Nothing is expanded.
std::vector<std::string> SplitCommand(absl::string_view command);

// The value of the last of these flags in `command`, given as "flag=value" or "flag value". Empty
// text if it ends the command.
std::optional<std::string> FlagValue(absl::string_view command,
                                     std::initializer_list<absl::string_view> flags);

// A regular expression for `name` itself, in every dialect that harnesses use.
std::string EscapeRegex(absl::string_view name);

// "^(a|b)$".
std::string ExactlyOneOf(std::span<const std::string> names);

// What `name_in` finds in each line, in order and without repeats or empty names.
std::vector<std::string> NamesInLines(
    absl::string_view output, absl::FunctionRef<absl::string_view(absl::string_view line)> name_in);

// True if `benchmark` is the listed name, perhaps numbered after a clash.
bool IsListedName(absl::string_view listed, absl::string_view benchmark);

}  // namespace perflab::formats
