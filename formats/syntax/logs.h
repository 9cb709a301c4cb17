// Results amid a console's or a CI service's log.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::formats {

// `text` with plain spaces, no colour, and no time stamps or labels at the start of its lines. Line
// numbers stay. Empty if there is nothing to remove.
std::optional<std::string> WithoutLogDecoration(absl::string_view text);

// The first words in a log that tell of a program's sudden end, if any.
absl::string_view FindCrash(absl::string_view text);

// The lines that are not blank, without the spaces around them.
std::vector<absl::string_view> LinesOf(absl::string_view text);

// True if `line` ends `text`, with no line break after it.
inline bool IsUnfinished(absl::string_view line, absl::string_view text) {
  return line.data() + line.size() == text.data() + text.size();
}

// The JSON objects, and lists of them, that start a line. The last may lack its end.
std::vector<absl::string_view> JsonParts(absl::string_view text);

}  // namespace perflab::formats
