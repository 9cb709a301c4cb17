// How long the texts in a result may be. Far longer ones would not fit a lab's messages.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "common/text/escape.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

// A longer benchmark, metric or unit is refused, since cutting it could join two series.
constexpr size_t kLongestName = 4096;
constexpr size_t kLongestMessage = 4096;

// Fails the source if the name is too long. `what` is "benchmark" or the like.
inline void CheckNameLength(Source& source, Location location, absl::string_view what,
                            absl::string_view name) {
  if (name.size() <= kLongestName) return;
  source.Fail(location, "the ", what, " ", text::Quoted(name), " has a name of ", name.size(),
              " bytes, past the limit of ", kLongestName);
}

// For texts that name nothing. A long one keeps its start, and ends in "...".
inline std::string TruncatedText(absl::string_view text) {
  if (text.size() <= kLongestMessage) return std::string(text);
  constexpr size_t kRoomAtEnd = 32;
  size_t end = kLongestMessage - kRoomAtEnd;
  while (end > 0 && text::ContinuesCharacter(text[end])) --end;
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace perflab::formats
