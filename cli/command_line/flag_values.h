// Flags whose values are words or lengths of time.
#pragma once

#include "absl/time/time.h"
#include "cli/command_line/command.h"
#include "model/display_text.h"

namespace perflab::cli {

// The index of `given` among `words`. `what` names it in the error.
absl::StatusOr<size_t> IndexOfChoice(absl::string_view what, const std::string& given,
                                     const std::vector<std::string>& words);

// Reads "90s", "5m", "2h" or "30d".
absl::StatusOr<absl::Duration> ParseDuration(absl::string_view flag, const std::string& text);

// `what` is as in "a run".
absl::StatusOr<uint64_t> ParseId(absl::string_view what, const std::string& text);

template <typename Value>
struct Choice {
  std::string word;
  Value value;
};

// The value of the choice whose word is `given`.
template <typename Value>
absl::StatusOr<Value> ParseChoice(absl::string_view what, const std::string& given,
                                  const std::vector<Choice<Value>>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const Choice<Value>& choice : choices) words.push_back(choice.word);
  ASSIGN_OR_RETURN(const size_t chosen, IndexOfChoice(what, given, words));
  return choices[chosen].value;
}

// The same for values of a proto's enum, each under its own name.
template <typename Enum>
absl::StatusOr<Enum> ParseEnum(absl::string_view what, const std::string& given,
                               const std::vector<Enum>& values) {
  std::vector<Choice<Enum>> choices;
  choices.reserve(values.size());
  for (const Enum value : values) choices.push_back({model::EnumText(value), value});
  return ParseChoice(what, given, choices);
}

}  // namespace perflab::cli
