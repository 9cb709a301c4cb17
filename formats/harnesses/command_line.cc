#include "formats/harnesses/command_line.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "formats/core/collector.h"
#include "formats/syntax/source.h"
#include "common/text/escape.h"
#include "common/text/glob.h"

namespace perflab::formats {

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

std::string EscapeRegex(absl::string_view name) {
  std::string pattern;
  for (const char character : name) {
    // A lone ] or } is literal everywhere, while POSIX forbids escaping it.
    if (absl::StrContains("\\^$.|?*+()[{", character)) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

std::string ExactlyOneOf(std::span<const std::string> names) {
  const auto escape = [](std::string* out, const std::string& name) { *out += EscapeRegex(name); };
  return absl::StrCat("^(", absl::StrJoin(names, "|", escape), ")$");
}

std::vector<std::string> WithoutRepeats(std::vector<std::string> names) {
  absl::flat_hash_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

absl::string_view DottedNameIn(absl::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  int depth = 0;
  for (const char character : line) {
    if (character == '<') ++depth;
    if (character == '>') --depth;
    const auto byte = static_cast<unsigned char>(character);
    if (depth == 0 && absl::ascii_isascii(byte) && !absl::ascii_isalnum(byte) &&
        !absl::StrContains("._+$>", character))
      return "";
  }
  const bool dotted = absl::StrContains(line, '.') && line.front() != '.' && line.back() != '.';
  return dotted && depth == 0 && !absl::ascii_isdigit(static_cast<unsigned char>(line.front()))
             ? line
             : "";
}

std::vector<std::string> NamesInLines(
    absl::string_view output,
    absl::FunctionRef<absl::string_view(absl::string_view line)> name_in) {
  const std::string valid = text::ValidUtf8(output);
  std::vector<std::string> names;
  for (absl::string_view rest = valid; !rest.empty();) {
    const absl::string_view name = name_in(TakeLine(rest));
    if (!name.empty()) names.emplace_back(name);
  }
  return WithoutRepeats(std::move(names));
}

bool IsListedName(absl::string_view listed, absl::string_view benchmark) {
  return listed == benchmark || listed == WithoutClashNumber(benchmark);
}

bool IsNameOrVariant(absl::string_view listed, absl::string_view benchmark,
                     absl::string_view separators) {
  return absl::ConsumePrefix(&benchmark, listed) &&
         (benchmark.empty() || absl::StrContains(separators, benchmark.front()));
}

bool GlobReaches(absl::string_view glob, absl::string_view listed, absl::string_view separators) {
  if (absl::StartsWith(glob, "*") && glob.find_first_of("=:") != absl::string_view::npos)
    return true;
  for (size_t at = 1; at < glob.size(); ++at) {
    const bool ends_name = glob[at] == '?' || absl::StrContains(separators, glob[at]);
    if (ends_name && text::GlobMatches(glob.substr(0, at), listed)) return true;
    if (glob[at] == '*' && text::GlobMatches(glob.substr(0, at + 1), listed)) return true;
  }
  return text::GlobMatches(glob, listed);
}

}  // namespace perflab::formats
