#include "formats/syntax/logs.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "formats/syntax/regex.h"
#include "formats/syntax/source.h"

namespace perflab::formats {
namespace {

constexpr size_t kBytesSearchedForStamps = size_t{64} << 10U;

const std::string& StampSyntax() {
  constexpr const char* kClock = R"(\d\d:\d\d:\d\d(?:[.,]\d+)?)";
  static const std::string instant =
      absl::StrCat(R"((?:\d{4}-\d\d-\d\d[T ])?)", kClock, R"((?:Z|[+-]\d\d:?\d\d)?)");
  static const std::string syntax = absl::StrCat(
      "(?:", instant, " [0-9a-f]{2}[OE][ +]?",                               // GitLab
      "|", instant, " std(?:out|err) [FP](?: |$)",                           // Kubernetes
      R"(|[A-Z][a-z]{2} [ \d]\d )", kClock, "(?: |$)",                       // ts
      R"(|(?:[a-z][a-z\d_.-]*-[1-9] |\[[^\]\n/]+/[^\]\n]+\] ) +\|(?: |$))",  // Compose, act
      R"(|(?:[^\t\n]*\t[^\t\n]*\t\x{FEFF}?)?)", instant, "(?: |$)",  // GitHub, Azure, Jenkins
      R"(|\[)", kClock, R"(\][ iWE]?:\t*(?: *\[Step [^\]]*\])? ?)",  // TeamCity
      R"(|\[)", instant, R"(\](?: |$))",                             // Jenkins
      R"(|#\d+ \d+\.\d+(?: |$))",                                    // Docker
      R"(|\[(?:info|INFO)\](?: |$)))");                              // sbt, Maven
  return syntax;
}

// The size of the object or list that starts `text`, or all of it if that never ends.
size_t SizeOfJson(absl::string_view text) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (in_string && next == '\n') return at + 1;
    if (next == '"') in_string = !in_string;
    if (in_string && next == '\\') ++at;
    if (in_string) continue;
    if (next == '{' || next == '[') ++depth;
    if ((next == '}' || next == ']') && --depth == 0) return at + 1;
  }
  return text.size();
}

}  // namespace

std::optional<std::string> WithoutLogDecoration(absl::string_view text) {
  // Jenkins's hidden notes, colours, other terminal codes, and colours as `gh` spells them.
  static const RE2 codes(R"(\x1b\[8mha:[^\x1b\n]*|\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B|)"
                         R"(\x1b[_\]][^\a\x1b\n]*(?:\a|\x1b\\)|\^\[\[[0-9;]*m)");
  static const RE2 any_stamp("(?m)^" + StampSyntax());
  static const RE2 stamps(absl::StrCat("(", StampSyntax(), "+)"));
  const bool coloured = absl::StrContains(text, '\x1b');
  // As in text that was copied from a page.
  constexpr absl::string_view kNoBreakSpace = "\u00a0";
  if (!coloured && !absl::StrContains(text, kNoBreakSpace) &&
      !Search(text.substr(0, kBytesSearchedForStamps), any_stamp))
    return std::nullopt;
  std::string plain = absl::StrReplaceAll(text, {{kNoBreakSpace, " "}});
  RE2::GlobalReplace(&plain, codes, "");
  std::string cleaned;
  cleaned.reserve(plain.size() + Source::kPadding);
  size_t pending_breaks = 0;
  for (absl::string_view rest = plain; !rest.empty();) {
    const absl::string_view line = TakeLine(rest);
    absl::string_view prefix;
    MatchAt(RE2::ANCHOR_START, line, stamps, prefix);
    // With a plus, GitLab goes on with the line before.
    if (!absl::EndsWith(prefix, "+")) cleaned.append(std::exchange(pending_breaks, 0), '\n');
    absl::StrAppend(&cleaned, line.substr(prefix.size()));
    pending_breaks += IsUnfinished(line, plain) ? 0 : 1;
  }
  return cleaned.append(pending_breaks, '\n');
}

absl::string_view FindCrash(absl::string_view text) {
  static const RE2 crash(
      R"((?m)(Segmentation fault|\(core dumped\)|Abort trap: 6|terminate called |\bKilled\r?$|)"
      R"(signal: \d+, SIG[A-Z]+|JavaScript heap out of memory|^unable to connect to |)"
      R"((?:completed with|ERROR: Job failed:) exit code [1-9]\d*))");
  absl::string_view words;
  return Search(text, crash, words) ? absl::StripAsciiWhitespace(words) : "";
}

std::vector<absl::string_view> LinesOf(absl::string_view text) {
  std::vector<absl::string_view> lines;
  while (!text.empty()) {
    const absl::string_view line = absl::StripAsciiWhitespace(TakeLine(text));
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

std::vector<absl::string_view> JsonParts(absl::string_view text) {
  static const RE2 start(R"((?:^|[\r\n])[ \t]*((?:\[\s*)?\{\s*"))");
  std::vector<absl::string_view> parts;
  for (absl::string_view opening; Search(text, start, opening);) {
    text.remove_prefix(static_cast<size_t>(opening.data() - text.data()));
    parts.push_back(text.substr(0, SizeOfJson(text)));
    text.remove_prefix(parts.back().size());
  }
  return parts;
}

}  // namespace perflab::formats
