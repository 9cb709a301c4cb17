#include "common/text/escape.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace perflab::text {
namespace {

constexpr size_t kLongestQuoted = 120;

bool IsPlainAscii(absl::string_view text) { return std::ranges::all_of(text, absl::ascii_isprint); }

icu::UnicodeString ToUnicode(absl::string_view bytes) {
  return icu::UnicodeString::fromUTF8({bytes.data(), static_cast<int32_t>(bytes.size())});
}

// Control characters, and those that reorder the text around them.
bool IsControl(UChar32 character) {
  return u_charType(character) == U_CONTROL_CHAR ||
         u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) != 0;
}

std::string SpellOut(UChar32 character) {
  if (character == '\n') return "\\n";
  if (character == '\r') return "\\r";
  if (character == '\t') return "\\t";
  return character < 0x100 ? absl::StrFormat("\\x%02x", character)
                           : absl::StrFormat("\\u%04x", character);
}

std::string SpellOutControls(absl::string_view text, bool keep_lines) {
  if (IsPlainAscii(text)) return std::string(text);
  const icu::UnicodeString unicode = ToUnicode(text);
  std::string result;
  for (int32_t at = 0; at < unicode.length(); at = unicode.moveIndex32(at, 1)) {
    const UChar32 character = unicode.char32At(at);
    if (keep_lines && character == '\r') {
      if (unicode.charAt(at + 1) != '\n') result += '\n';
    } else if (IsControl(character) && !(keep_lines && (character == '\n' || character == '\t'))) {
      result += SpellOut(character);
    } else {
      icu::UnicodeString(character).toUTF8String(result);
    }
  }
  return result;
}

// Looks past apostrophes, so that guarding and unguarding are exact inverses.
bool LooksLikeFormula(absl::string_view text) {
  const char* const end = text.data() + text.size();
  const char* const first = std::find_if(text.data(), end, [](char byte) { return byte != '\''; });
  return first != end && (*first == '=' || *first == '+' || *first == '-' || *first == '@' ||
                          *first == '\t' || *first == '\r');
}

}  // namespace

std::string ValidUtf8(absl::string_view bytes) {
  if (IsPlainAscii(bytes)) return std::string(bytes);
  std::string result;
  ToUnicode(bytes).toUTF8String(result);
  return result;
}

std::string Printable(absl::string_view text) {
  return SpellOutControls(text, /*keep_lines=*/false);
}

std::string PrintableLines(absl::string_view text) {
  return SpellOutControls(text, /*keep_lines=*/true);
}

std::string Quoted(absl::string_view text) {
  return absl::StrCat("\"", Printable(text.substr(0, kLongestQuoted)),
                      text.size() > kLongestQuoted ? "...\"" : "\"");
}

std::string EscapeMarkdown(absl::string_view text) {
  const std::string line = Printable(text);
  std::string result;
  for (size_t at = 0; at < line.size(); ++at) {
    const char character = line[at];
    const bool inside_word = at > 0 && at + 1 < line.size() && absl::ascii_isalnum(line[at - 1]) &&
                             absl::ascii_isalnum(line[at + 1]);
    if (character == '<') {
      result += "&lt;";
    } else if (character == '>') {
      result += "&gt;";
    } else if (character == '&') {
      result += "&amp;";
    } else if (character == '@') {
      result += "@&#8203;";  // A backslash does not stop a mention; a zero-width space does.
    } else if (absl::string_view("\\`*[]|~$#").find(character) != absl::string_view::npos ||
               (character == '_' && !inside_word)) {
      result += {'\\', character};
    } else {
      result += character;
    }
  }
  return result;
}

std::string EscapeHtml(absl::string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string EscapeUrl(absl::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (absl::ascii_isalnum(byte) || absl::StrContains("-._~", byte)) {
      escaped += byte;
    } else {
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<unsigned char>(byte));
    }
  }
  return escaped;
}

bool IsMadeOf(absl::string_view word, absl::string_view marks) {
  return !word.empty() && std::ranges::all_of(word, [&](char letter) {
    return absl::ascii_isalnum(letter) || absl::StrContains(marks, letter);
  });
}

bool IsPlainShellWord(absl::string_view text) { return IsMadeOf(text, "_-./:,+="); }

std::string EscapeShell(absl::string_view text) {
  if (IsPlainShellWord(text)) return std::string(text);
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

void AppendCsv(absl::string_view text, std::string& line) {
  // Semicolons and tabs separate cells in some spreadsheets, and readers trim bare fields.
  const auto is_special = [](char byte) {
    return byte == ',' || byte == ';' || byte == '"' || byte == '\t' || byte == '\r' ||
           byte == '\n';
  };
  const bool bare = std::ranges::none_of(text, is_special) &&
                    absl::StripAsciiWhitespace(text).size() == text.size();
  if (!bare) line += '"';
  if (LooksLikeFormula(text)) line += '\'';
  if (bare) {
    line.append(text.data(), text.size());
  } else {
    absl::StrAppend(&line, absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }
}

absl::string_view WithoutFormulaGuard(absl::string_view field) {
  return LooksLikeFormula(field) && field.front() == '\'' ? field.substr(1) : field;
}

size_t DisplayWidth(absl::string_view text) {
  if (IsPlainAscii(text)) return text.size();
  const icu::UnicodeString unicode = ToUnicode(text);
  size_t width = 0;
  for (int32_t at = 0; at < unicode.length(); at = unicode.moveIndex32(at, 1)) {
    const UChar32 character = unicode.char32At(at);
    if (u_charType(character) == U_NON_SPACING_MARK) continue;
    const int32_t east_asian = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    width += east_asian == U_EA_WIDE || east_asian == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace perflab::text
