#include "cli/command_line/flag_values.h"

#include <algorithm>
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/protocol/time.h"
#include "common/text/suggest.h"

namespace perflab::cli {

absl::StatusOr<size_t> IndexOfChoice(absl::string_view what, const std::string& given,
                                     const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, absl::AsciiStrToLower(given));
  if (found != words.end()) return found - words.begin();
  return BadInput("unknown ", what, " ", text::Quoted(given), "; ", text::Suggest(given, words));
}

absl::StatusOr<absl::Duration> ParseDuration(absl::string_view flag, const std::string& text) {
  constexpr absl::Duration kCentury = absl::Hours(100 * 365 * 24);
  const absl::Duration time = protocol::ParseDurationOrZero(text);
  if (time >= absl::Milliseconds(1) && time <= kCentury) return time;
  return BadInput(flag, " takes a time such as 90s, 5m, 2h or 30d, not ", text::Quoted(text));
}

absl::StatusOr<uint64_t> ParseId(absl::string_view what, const std::string& text) {
  uint64_t id = 0;
  if (absl::SimpleAtoi(text, &id)) return id;
  return BadInput(text::Quoted(text), " is not ", what, "'s id");
}

}  // namespace perflab::cli
