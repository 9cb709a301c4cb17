#include "common/command/placeholders.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text/escape.h"
#include "common/text/windows_command_line.h"

namespace perflab::command {
namespace {

constexpr size_t kLongestPlaceholder = 130;

struct Placeholder {
  size_t length;  // With its braces.
  const std::vector<std::string>* words;
};

// The placeholder that starts at `at`, if it is a known one.
std::optional<Placeholder> PlaceholderAt(absl::string_view text, size_t at,
                                         const PlaceholderValues& values) {
  if (text[at] != '{' || (at > 0 && text[at - 1] == '$')) return std::nullopt;
  const size_t name_length = text.substr(at + 1, kLongestPlaceholder).find('}');
  if (name_length == absl::string_view::npos) return std::nullopt;
  const auto found = values.find(std::string(text.substr(at + 1, name_length)));
  if (found == values.end()) return std::nullopt;
  return Placeholder{.length = name_length + 2, .words = &found->second};
}

// How to write `word` where `quote` (or 0) is open.
std::string ShellWord(const std::string& word, char quote,
                      std::map<std::string, std::string>& environment) {
  if (text::IsPlainShellWord(word)) return word;
  const std::string name = absl::StrCat("PERFLAB_WORD_", environment.size());
  environment[name] = word;
  if (quote == '"') return absl::StrCat("${", name, "}");
  if (quote == '\'') return absl::StrCat("'\"${", name, "}\"'");
  return absl::StrCat("\"${", name, "}\"");
}

ExpandedCommand ExpandShell(absl::string_view text, const PlaceholderValues& values) {
  ExpandedCommand expanded;
  std::string script;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const auto placeholder = PlaceholderAt(text, at, values)) {
      script += absl::StrJoin(*placeholder->words, " ", [&](std::string* out, const auto& word) {
        *out += ShellWord(word, quote, expanded.environment);
      });
      at += placeholder->length - 1;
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

// cmd.exe fills in a variable before it parses the line, so the value is quoted for it.
std::string CmdWord(const std::string& word, bool quoted, bool closed,
                    std::map<std::string, std::string>& environment) {
  // A batch file splits its arguments at these two.
  if (text::IsPlainShellWord(word) && word.find_first_of(",=") == std::string::npos) return word;
  if (word.empty()) return quoted ? "" : R"("")";
  const std::string name = absl::StrCat("PERFLAB_WORD_", environment.size());
  environment[name] =
      text::InsideWindowsQuotes(absl::StrReplaceAll(word, {{"\r", " "}, {"\n", " "}}),
                                closed || !quoted, /*through_cmd=*/true);
  return quoted ? absl::StrCat("%", name, "%") : absl::StrCat("\"%", name, "%\"");
}

ExpandedCommand ExpandCmd(absl::string_view lines, const PlaceholderValues& values) {
  // cmd.exe would run only the first line.
  std::vector<absl::string_view> commands = absl::StrSplit(lines, '\n', absl::SkipWhitespace());
  for (absl::string_view& line : commands) line = absl::StripAsciiWhitespace(line);
  const std::string text = absl::StrJoin(commands, "&& ");
  ExpandedCommand expanded;
  std::string script;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const auto placeholder = PlaceholderAt(text, at, values)) {
      at += placeholder->length - 1;
      script += absl::StrJoin(*placeholder->words, " ", [&](std::string* out, const auto& word) {
        const bool closed = &word == &placeholder->words->back() && text[at + 1] == '"';
        *out += CmdWord(word, quoted, closed, expanded.environment);
      });
      continue;
    }
    script += text[at];
    if (text[at] == '^' && !quoted && at + 1 < text.size()) {
      script += text[++at];
    } else if (text[at] == '"') {
      quoted = !quoted;
    }
  }
  expanded.arguments = text::CmdArguments(script);
  return expanded;
}

}  // namespace

ExpandedCommand Expand(const v1::Command& command, const PlaceholderValues& values, Shell shell) {
  if (command.arguments().empty()) {
    return shell == Shell::kCmd ? ExpandCmd(command.shell(), values)
                                : ExpandShell(command.shell(), values);
  }
  ExpandedCommand expanded;
  for (const std::string& argument : command.arguments()) {
    const auto leading = argument.empty() ? std::nullopt : PlaceholderAt(argument, 0, values);
    if (leading && leading->length == argument.size()) {
      std::ranges::copy(*leading->words, std::back_inserter(expanded.arguments));
    } else {
      expanded.arguments.push_back(ExpandText(argument, values));
    }
  }
  return expanded;
}

std::string ExpandText(absl::string_view text, const PlaceholderValues& values) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const auto placeholder = PlaceholderAt(text, at, values)) {
      result += absl::StrJoin(*placeholder->words, " ");
      at += placeholder->length - 1;
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string TextOf(const v1::Command& command) {
  return command.arguments().empty() ? command.shell() : absl::StrJoin(command.arguments(), " ");
}

bool UsesPlaceholder(const v1::Command& command, absl::string_view placeholder) {
  const std::string text = TextOf(command);
  return ExpandText(text, {{std::string(placeholder), {}}}) != text;
}

}  // namespace perflab::command
