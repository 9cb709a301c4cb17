#include "analyzer/hosts/comment_command.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "analyzer/hosts/markdown.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "config/machine_selector.h"

namespace perflab::analyzer {
namespace {

constexpr absl::string_view kCommandPrefix = "/perflab";
constexpr size_t kLongestCommand = 1000;
constexpr int kMostPatterns = 20;
constexpr uint32_t kMostAskedRounds = 200;
constexpr size_t kShortestCommit = 7;
constexpr size_t kLongestCommit = 64;
constexpr absl::string_view kQuoteMarks = "'\"`";
constexpr std::array<absl::string_view, 5> kKeywords = {"on", "suite", "configuration", "rounds",
                                                        "at"};

struct Word {
  std::string text;
  bool quoted = false;
};

bool HasCommandPrefix(absl::string_view line) {
  if (!absl::StartsWithIgnoreCase(line, kCommandPrefix)) return false;
  line.remove_prefix(kCommandPrefix.size());
  return line.empty() || absl::ascii_isspace(line.front()) || absl::StartsWith(line, "\u00a0");
}

// Phones and word processors curl quotes, and not always the right way.
std::string WithPlainPunctuation(absl::string_view line) {
  return absl::StrReplaceAll(line, {{"\u2018", "'"},
                                    {"\u2019", "'"},
                                    {"\u201a", "'"},
                                    {"\u201c", "\""},
                                    {"\u201d", "\""},
                                    {"\u201e", "\""},
                                    {"\u00a0", " "},
                                    {"\t", " "}});
}

// People and rich text editors write \* to keep Markdown from taking it for emphasis.
std::string Unescaped(absl::string_view word) {
  return absl::StrReplaceAll(
      word, {{"\\*", "*"}, {"\\_", "_"}, {"\\[", "["}, {"\\]", "]"}, {"\\<", "<"}, {"\\>", ">"}});
}

absl::StatusOr<Word> TakeWord(absl::string_view& line) {
  const char quote = line.front();
  if (!absl::StrContains(kQuoteMarks, quote)) {
    const absl::string_view word = line.substr(0, line.find(' '));
    line.remove_prefix(word.size());
    if (word.find_first_of(kQuoteMarks) == absl::string_view::npos) return Word{Unescaped(word)};
    return BadInput("there is a quote within ", text::Quoted(word),
                    "; put the whole word in quotes");
  }
  const size_t end = line.find(quote, 1);
  if (end == absl::string_view::npos)
    return BadInput("the quote before ", text::Quoted(line.substr(1)), " is not closed");
  const absl::string_view word = line.substr(1, end - 1);
  line.remove_prefix(end + 1);
  absl::ConsumePrefix(&line, ",");
  if (!line.empty() && line.front() != ' ')
    return BadInput("a space must follow the quotes around ", text::Quoted(word));
  return Word{quote == '`' ? std::string(word) : Unescaped(word), /*quoted=*/true};
}

absl::StatusOr<std::vector<Word>> WordsOf(absl::string_view line) {
  std::vector<Word> words;
  while (!(line = absl::StripLeadingAsciiWhitespace(line)).empty()) {
    ASSIGN_OR_RETURN(words.emplace_back(), TakeWord(line));
    if (words.back().text.empty()) return BadInput("there is nothing between two quotes");
  }
  return words;
}

absl::Status AddPattern(const Word& word, v1::RunRequest& asked) {
  const absl::string_view glob = word.quoted ? word.text : absl::StripSuffix(word.text, ",");
  if (glob.empty()) return absl::OkStatus();
  // A harness would take it for an option, or for a file of them.
  if (glob.front() == '-' || glob.front() == '@') {
    return BadInput("there are no flags, and a pattern cannot start as ", text::Quoted(glob),
                    " does; write ? for its first character");
  }
  if (asked.filters_size() == kMostPatterns)
    return BadInput("a command has at most ", kMostPatterns, " patterns");
  asked.add_filters(std::string(glob));
  return absl::OkStatus();
}

absl::Status SetRounds(const std::string& value, v1::RunRequest& asked) {
  if (asked.rounds() != 0) return BadInput(text::Quoted("rounds"), " is given twice");
  uint32_t rounds = 0;
  if (!absl::SimpleAtoi(value, &rounds) || rounds == 0 || rounds > kMostAskedRounds) {
    return BadInput("\"rounds\" takes a number from 1 to ", kMostAskedRounds, ", not ",
                    text::Quoted(value));
  }
  asked.set_rounds(rounds);
  return absl::OkStatus();
}

absl::Status SetCommit(const std::string& value, CommentCommand& command) {
  if (!command.commit.empty()) return BadInput(text::Quoted("at"), " is given twice");
  const bool is_hash = value.size() >= kShortestCommit && value.size() <= kLongestCommit &&
                       std::ranges::all_of(value, absl::ascii_isxdigit);
  if (!is_hash) return BadInput("\"at\" takes a commit's hash, not ", text::Quoted(value));
  command.commit = absl::AsciiStrToLower(value);
  return absl::OkStatus();
}

// `keyword` is one of kKeywords.
absl::Status SetOption(const std::string& keyword, const std::string& value,
                       CommentCommand& command) {
  v1::RunRequest& asked = command.asked;
  if (keyword == "rounds") return SetRounds(value, asked);
  if (keyword == "at") return SetCommit(value, command);
  if (keyword == "suite") {
    asked.add_suites(value);
  } else if (keyword == "configuration") {
    asked.add_configurations(value);
  } else {
    RETURN_IF_ERROR(config::MachineSelector::Parse(value).status());
    absl::StrAppend(asked.mutable_selector(), asked.selector().empty() ? "" : ",", value);
  }
  return absl::OkStatus();
}

absl::StatusOr<CommentCommand> ParseCommandLine(absl::string_view line) {
  if (line.size() > kLongestCommand)
    return BadInput("a command has at most ", kLongestCommand, " bytes");
  const std::string typed = WithPlainPunctuation(line.substr(kCommandPrefix.size()));
  if (text::Printable(typed) != typed) return BadInput("the command has a control character");
  ASSIGN_OR_RETURN(const std::vector<Word> words, WordsOf(typed));
  if (words.empty() || !absl::EqualsIgnoreCase(words.front().text, "run"))
    return BadInput("the only command is \"run\"");
  CommentCommand command;
  bool has_option = false;
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string keyword = absl::AsciiStrToLower(words[at].text);
    if (words[at].quoted || std::ranges::count(kKeywords, keyword) == 0) {
      // Most likely the rest of a selector, or of a sentence.
      if (has_option && !words[at].quoted) {
        return BadInput("cannot place ", text::Quoted(words[at].text),
                        "; patterns go first or in quotes, and a selector's terms have commas ",
                        "between them");
      }
      RETURN_IF_ERROR(AddPattern(words[at], command.asked));
      continue;
    }
    if (++at == words.size()) return BadInput("nothing follows ", text::Quoted(keyword));
    std::string value = words[at].text;
    while (keyword == "on" && value.ends_with(',') && at + 1 < words.size())
      value += words[++at].text;
    RETURN_IF_ERROR(SetOption(keyword, value, command));
    has_option = true;
  }
  return command;
}

// With the first kind of quote that the word lacks, or else the last kind.
std::string InQuotes(const std::string& word) {
  const char* const quote =
      std::ranges::find_if(kQuoteMarks.begin(), kQuoteMarks.end() - 1,
                           [&](char mark) { return !absl::StrContains(word, mark); });
  return *quote + word + *quote;
}

bool PassesPatternsOn(const v1::ProjectConfig& config) {
  // In any of its commands, for any system.
  const std::string whole = config.SerializeAsString();
  return absl::StrContains(whole, "{filter}") || absl::StrContains(whole, "{args}");
}

bool MeansNothingToShell(char byte) {
  return absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte) ||
         absl::StrContains("*?_-./:,+=", byte);
}

}  // namespace

std::optional<absl::StatusOr<CommentCommand>> ParseCommentCommand(absl::string_view comment) {
  if (absl::StartsWith(comment, kMarkerStart)) return std::nullopt;
  std::vector<absl::string_view> lines = UnquotedLines(comment);
  std::erase_if(lines, std::not_fn(HasCommandPrefix));
  if (lines.empty()) return std::nullopt;
  if (lines.size() > 1) return BadInput("a comment has one command; write a comment for each");
  return ParseCommandLine(lines.front());
}

std::string CommandTextOf(const v1::RunRequest& asked) {
  std::string words;
  for (const std::string& glob : asked.filters()) absl::StrAppend(&words, " ", InQuotes(glob));
  if (!asked.selector().empty()) absl::StrAppend(&words, " on ", InQuotes(asked.selector()));
  for (const std::string& name : asked.suites()) absl::StrAppend(&words, " suite ", InQuotes(name));
  for (const std::string& name : asked.configurations())
    absl::StrAppend(&words, " configuration ", InQuotes(name));
  if (asked.rounds() != 0) absl::StrAppend(&words, " rounds ", asked.rounds());
  return words.empty() ? "" : absl::StrCat(kCommandPrefix, " run", words);
}

v1::RunRequest NarrowedRequest(v1::RunRequest watched, const v1::RunRequest& asked) {
  if (!asked.filters().empty()) {
    *watched.mutable_filters() = asked.filters();
    if (PassesPatternsOn(watched.config())) {
      for (std::string& glob : *watched.mutable_filters())
        std::ranges::replace_if(glob, std::not_fn(MeansNothingToShell), '?');
    }
  }
  if (!asked.suites().empty()) *watched.mutable_suites() = asked.suites();
  if (!asked.configurations().empty()) *watched.mutable_configurations() = asked.configurations();
  const bool both = !watched.selector().empty() && !asked.selector().empty();
  absl::StrAppend(watched.mutable_selector(), both ? "," : "", asked.selector());
  watched.set_rounds(asked.rounds());
  return watched;
}

}  // namespace perflab::analyzer
