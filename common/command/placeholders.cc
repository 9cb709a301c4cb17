#include "common/command/placeholders.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace perflab::command {
namespace {

constexpr size_t kLongestPlaceholder = 130;

// The placeholder that starts at `at`, if it is a known one.
const Values::value_type* PlaceholderAt(absl::string_view text, size_t at, const Values& values) {
  if (text[at] != '{' || (at > 0 && text[at - 1] == '$')) return nullptr;
  const size_t length = text.substr(at + 1, kLongestPlaceholder).find('}');
  if (length == absl::string_view::npos) return nullptr;
  const auto found = values.find(std::string(text.substr(at + 1, length)));
  return found == values.end() ? nullptr : &*found;
}

bool IsPlainWord(absl::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains("_-./:,+=", character);
  });
}

// How to write `word` where `quote` (or 0) is open.
std::string ShellWord(const std::string& word, char quote,
                      std::map<std::string, std::string>& environment) {
  if (IsPlainWord(word)) return word;
  const std::string name = absl::StrCat("PERFLAB_WORD_", environment.size());
  environment[name] = word;
  if (quote == '"') return absl::StrCat("${", name, "}");
  if (quote == '\'') return absl::StrCat("'\"${", name, "}\"'");
  return absl::StrCat("\"${", name, "}\"");
}

Expanded ExpandShell(absl::string_view text, const Values& values) {
  Expanded expanded;
  std::string script;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const auto* placeholder = PlaceholderAt(text, at, values)) {
      script += absl::StrJoin(placeholder->second, " ", [&](std::string* out, const auto& word) {
        *out += ShellWord(word, quote, expanded.environment);
      });
      at += placeholder->first.size() + 1;
      continue;
    }
    const char character = text[at];
    script += character;
    if (character == '\\' && quote != '\'' && at + 1 < text.size()) {
      script += text[++at];
    } else if (quote == 0 && (character == '"' || character == '\'')) {
      quote = character;
    } else if (character == quote) {
      quote = 0;
    }
  }
  expanded.arguments = {"/bin/sh", "-c", script};
  return expanded;
}

}  // namespace

Expanded Expand(const v1::Command& command, const Values& values) {
  if (command.arguments().empty()) return ExpandShell(command.shell(), values);
  Expanded expanded;
  for (const std::string& argument : command.arguments()) {
    const auto* whole = argument.empty() ? nullptr : PlaceholderAt(argument, 0, values);
    if (whole != nullptr && argument.size() == whole->first.size() + 2) {
      std::ranges::copy(whole->second, std::back_inserter(expanded.arguments));
    } else {
      expanded.arguments.push_back(ExpandText(argument, values));
    }
  }
  return expanded;
}

std::string ExpandText(absl::string_view text, const Values& values) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const auto* placeholder = PlaceholderAt(text, at, values)) {
      result += absl::StrJoin(placeholder->second, " ");
      at += placeholder->first.size() + 1;
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string TextOf(const v1::Command& command) {
  return command.arguments().empty() ? command.shell() : absl::StrJoin(command.arguments(), " ");
}

bool Mentions(const v1::Command& command, absl::string_view placeholder) {
  const std::string text = TextOf(command);
  return ExpandText(text, {{std::string(placeholder), {}}}) != text;
}

}  // namespace perflab::command
