#include "formats/harnesses/listed_names.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "formats/core/collector.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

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

bool GlobMayMatch(absl::string_view glob, absl::string_view listed, absl::string_view separators) {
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
