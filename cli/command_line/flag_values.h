// Flags whose values are words or lengths of time.
#pragma once

#include "absl/time/time.h"
#include "cli/command_line/command.h"
#include "model/display_text.h"

namespace perflab::cli {

// The place of `given` among `words`. `what` names it in the error.
absl::StatusOr<size_t> ChooseWord(absl::string_view what, const std::string& given,
                                  const std::vector<std::string>& words);

// Reads "90s", "5m", "2h" or "30d".
absl::StatusOr<absl::Duration> ParseTime(absl::string_view flag, const std::string& text);

// `what` is as in "a run".
absl::StatusOr<uint64_t> ParseId(absl::string_view what, const std::string& text);

template <typename Enum>
absl::StatusOr<Enum> ChooseValue(absl::string_view what, const std::string& given,
                                 const std::vector<Enum>& values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const Enum value : values) words.push_back(results::EnumText(value));
  ASSIGN_OR_RETURN(const size_t chosen, ChooseWord(what, given, words));
  return values[chosen];
}

}  // namespace perflab::cli
