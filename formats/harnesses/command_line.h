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

// True if the shell would change `word`, so that it cannot be repeated in another argument.
bool IsExpandedByShell(absl::string_view word);

// A regular expression for `name` itself, in every dialect that harnesses use.
std::string EscapeRegex(absl::string_view name);

// "^(a|b)$".
std::string ExactlyOneOf(std::span<const std::string> names);

std::vector<std::string> WithoutRepeats(std::vector<std::string> names);

// The line if it is only a name such as "Space.Type<A, B>.Method", and no build tool's chatter.
absl::string_view DottedNameIn(absl::string_view line);

// What `name_in` finds in each line, in order and without repeats or empty names.
std::vector<std::string> NamesInLines(
    absl::string_view output, absl::FunctionRef<absl::string_view(absl::string_view line)> name_in);

// True if `benchmark` is the listed name, perhaps numbered after a clash.
bool IsListedName(absl::string_view listed, absl::string_view benchmark);

// True if `benchmark` is the listed name, alone or followed by one of `separators` and more.
bool IsNameOrVariant(absl::string_view listed, absl::string_view benchmark,
                     absl::string_view separators);

// True if `glob` matches the listed name, or starts to and leaves the rest to the parameters that
// follow one of `separators`. "*Sort*" is not taken to reach every benchmark, though any might have
// a parameter called Sort; "*size=1*" is.
bool GlobReaches(absl::string_view glob, absl::string_view listed, absl::string_view separators);

}  // namespace perflab::formats
