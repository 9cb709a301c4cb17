#include "formats/harnesses/command_line.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace perflab::formats {
namespace {

// A regular expression for `name` itself, in every dialect that harnesses use.
std::string EscapeRegex(absl::string_view name) {
  std::string pattern;
  for (const char character : name) {
    // A lone ] or } is literal everywhere, while POSIX forbids escaping it.
    if (absl::StrContains("\\^$.|?*+()[{", character)) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

}  // namespace

std::vector<std::string> SplitCommand(absl::string_view command) {
  std::vector<std::string> words;
  std::optional<std::string> word;
  char quote = 0;
  for (const char character : command) {
    if (quote == 0 && absl::StrContains(" \t\r\n;&|()", character)) {
      if (word) words.push_back(*std::exchange(word, std::nullopt));
      continue;
    }
    if (!word) word.emplace();
    if (quote == 0 && (character == '\'' || character == '"')) {
      quote = character;
    } else if (character == quote) {
      quote = 0;
    } else {
      *word += character;
    }
  }
  if (word) words.push_back(*word);
  return words;
}

std::optional<std::string> FlagValue(absl::string_view command,
                                     std::initializer_list<absl::string_view> flags) {
  const std::vector<std::string> words = SplitCommand(command);
  std::optional<std::string> value;
  for (size_t at = 0; at < words.size(); ++at) {
    for (const absl::string_view flag : flags) {
      absl::string_view rest = words[at];
      if (!absl::ConsumePrefix(&rest, flag)) continue;
      if (rest.empty()) value = at + 1 < words.size() ? words[at + 1] : "";
      if (absl::ConsumePrefix(&rest, "=")) value = std::string(rest);
    }
  }
  return value;
}

bool IsExpandedByShell(absl::string_view word) {
  for (size_t at = 0; at + 1 < word.size(); ++at) {
    const auto next = static_cast<unsigned char>(word[at + 1]);
    if (word[at] == '$' && (absl::ascii_isalnum(next) || next == '_' || next == '{' || next == '('))
      return true;
  }
  // SplitCommand keeps backslashes, which the shell removes unless they are quoted.
  return word == "$" || word.find_first_of("`\\") != absl::string_view::npos;
}

std::string ExactlyOneOf(std::span<const std::string> names) {
  const auto escape = [](std::string* out, const std::string& name) { *out += EscapeRegex(name); };
  return absl::StrCat("^(", absl::StrJoin(names, "|", escape), ")$");
}

}  // namespace perflab::formats
