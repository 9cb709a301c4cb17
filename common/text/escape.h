// Keeps users' text as text, wherever it is written.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace perflab::text {

// True for every byte of a UTF-8 character but the first.
constexpr bool ContinuesCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

// `bytes` with whatever is not UTF-8 replaced by U+FFFD. Proto strings must be UTF-8.
std::string ValidUtf8(absl::string_view bytes);

// One line that cannot control a terminal: control characters are spelt out, as in \n and \x1b.
std::string Printable(absl::string_view text);

// Like Printable, but keeps line breaks and tabs. For logs.
std::string PrintableLines(absl::string_view text);

// Printable, shortened if long, and in double quotes. For naming a value in a message.
std::string Quoted(absl::string_view text);

// Text for a Markdown table cell or heading that opens no markup and mentions nobody.
std::string EscapeMarkdown(absl::string_view text);

// Text for an HTML element or a quoted attribute.
std::string EscapeHtml(absl::string_view text);

// One part of a URL's path or query.
std::string EscapeUrl(absl::string_view text);

// True if `word` is not empty, and has only ASCII letters, digits and `marks`.
bool IsMadeOf(absl::string_view word, absl::string_view marks);

// True if a POSIX shell takes it for one word as it is, without quotes.
bool IsPlainShellWord(absl::string_view text);

// One word for a POSIX shell.
std::string EscapeShell(absl::string_view text);

// A CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void AppendCsv(absl::string_view text, std::string& line);
inline std::string EscapeCsv(absl::string_view text) {
  std::string field;
  AppendCsv(text, field);
  return field;
}

// Removes the apostrophe that AppendCsv added to a parsed field.
absl::string_view WithoutFormulaGuard(absl::string_view field);

// The columns that `text` takes on a terminal.
size_t DisplayWidth(absl::string_view text);

}  // namespace perflab::text
