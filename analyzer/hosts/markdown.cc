#include "analyzer/hosts/markdown.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kShortestFence = 3;
constexpr size_t kCodeIndent = 4;

size_t IndentOf(absl::string_view line) {
  const absl::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  return indent.size() + (kCodeIndent - 1) * std::ranges::count(indent, '\t');
}

// Follows fenced blocks from line to line: ``` and ~~~ for code, and GitLab's >>> for a quote.
class FenceTracker {
 public:
  // True if the line is in a block, or opens or closes one.
  bool ReadLine(absl::string_view line) {
    const size_t indent = IndentOf(line);
    line = absl::StripAsciiWhitespace(line);
    const absl::string_view marks =
        line.empty() ? line : line.substr(0, line.find_first_not_of(line.front()));
    if (!open_.empty()) {
      if (marks == line && absl::StartsWith(marks, open_) && indent < indent_ + kCodeIndent)
        open_ = {};
      return true;
    }
    if (marks.size() < kShortestFence) return false;
    const absl::string_view rest = line.substr(marks.size());
    const bool opens_code =
        marks.front() == '~' || (marks.front() == '`' && !absl::StrContains(rest, '`'));
    const bool opens_quote = marks.front() == '>' && rest.empty();
    if (opens_code || opens_quote) open_ = marks;
    indent_ = indent;
    return !open_.empty();
  }

 private:
  absl::string_view open_;
  size_t indent_ = 0;
};

// Follows the HTML that hides or quotes what it holds.
class HtmlBlockTracker {
 public:
  // True if the line starts within such an element.
  bool ReadLine(absl::string_view line) {
    const bool inside = std::ranges::any_of(depths_, [](int depth) { return depth > 0; });
    const std::string lower = absl::AsciiStrToLower(line);
    for (size_t at = lower.find_first_of("<-"); at != std::string::npos;
         at = lower.find_first_of("<-", at + 1)) {
      const absl::string_view rest = absl::string_view(lower).substr(at);
      for (size_t kind = 0; kind < kTags.size(); ++kind) {
        if (Opens(rest, kTags[kind].start)) ++depths_[kind];
        if (absl::StartsWith(rest, kTags[kind].end) && depths_[kind] > 0) --depths_[kind];
      }
    }
    return inside;
  }

 private:
  // Not for the likes of Sort<predicate>.
  static bool Opens(absl::string_view text, absl::string_view tag) {
    return absl::ConsumePrefix(&text, tag) &&
           (tag.back() == '-' || text.empty() || !absl::ascii_isalnum(text.front()));
  }

  struct Tag {
    const char* start;
    const char* end;
  };

  static constexpr std::array<Tag, 4> kTags = {
      {{"<!--", "-->"}, {"<pre", "</pre"}, {"<code", "</code"}, {"<blockquote", "</blockquote"}}};

  std::array<int, kTags.size()> depths_ = {};
};

// How much at the start of `text` stays as it is: a character that is escaped already, or a link's
// address. It may be more than the text has.
size_t VerbatimLength(absl::string_view text) {
  if (text[0] == '\\') return 2;
  return absl::StartsWith(text, "](") ? text.find(')') : 0;
}

// Merge requests are !1, epics &1 and milestones %name. EscapeMarkdown has seen to the others.
std::string WithoutReferences(absl::string_view line) {
  std::string escaped;
  for (size_t at = 0; at < line.size(); ++at) {
    const absl::string_view rest = line.substr(at);
    const char next = rest.size() > 1 ? rest[1] : ' ';
    const size_t kept = VerbatimLength(rest);
    if (kept > 0) {
      escaped += std::string(rest.substr(0, kept));
      at += std::min(kept, rest.size()) - 1;
      continue;
    }
    if ((rest[0] == '!' && absl::ascii_isdigit(next)) ||
        (rest[0] == '%' && (absl::ascii_isalnum(next) || next == '"')))
      escaped += '\\';
    if (absl::ascii_isdigit(rest[0]) && escaped.ends_with("&amp;")) escaped += "&#8203;";
    escaped += rest[0];
  }
  return escaped;
}

}  // namespace

std::vector<absl::string_view> UnquotedLines(absl::string_view comment) {
  std::vector<absl::string_view> own;
  FenceTracker fences;
  HtmlBlockTracker html;
  bool quoted = false;
  for (const absl::string_view line : absl::StrSplit(comment, '\n')) {
    const absl::string_view text = absl::StripAsciiWhitespace(line);
    const bool set_apart = fences.ReadLine(line) || html.ReadLine(line);
    // A quote goes on to the next empty line, also without its mark.
    quoted = !set_apart && !text.empty() && (quoted || text.front() == '>');
    if (!set_apart && !quoted && !text.empty() && IndentOf(line) < kCodeIndent) own.push_back(text);
  }
  return own;
}

std::string EscapeForGitLab(absl::string_view markdown) {
  // GitLab drops these before it looks for quick actions.
  const std::string text = absl::StrReplaceAll(markdown, {{"\r", ""}});
  FenceTracker fences;
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                       [&](std::string* escaped, absl::string_view line) {
                         const bool code = fences.ReadLine(line);
                         // In code too, as some versions know only fences of three backticks.
                         if (absl::StartsWith(line, "/")) *escaped += code ? ' ' : '\\';
                         *escaped += code ? std::string(line) : WithoutReferences(line);
                       });
}

}  // namespace perflab::analyzer
