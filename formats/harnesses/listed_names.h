// Reads the names that a harness lists, and relates them to the names in its results.
#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace perflab::formats {

std::vector<std::string> WithoutRepeats(std::vector<std::string> names);

// The line if it is only a name such as "Space.Type<A, B>.Method", and otherwise empty.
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
// follow one of `separators`. "*Sort*" is not taken to match every benchmark, though any might have
// a parameter called Sort; "*size=1*" is.
bool GlobMayMatch(absl::string_view glob, absl::string_view listed, absl::string_view separators);

}  // namespace perflab::formats
