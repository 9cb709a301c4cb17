#include "common/text/windows_command_line.h"

#include "absl/strings/str_join.h"
#include "common/status/status.h"

namespace perflab::text {
namespace {

constexpr size_t kLongestWindowsLine = 32'766;
constexpr size_t kLongestCmdLine = 8191;

}  // namespace

std::vector<std::string> CmdArguments(std::string script) {
  return {"cmd.exe", "/d", "/v:off", "/s", "/c", std::move(script)};
}

std::string InsideWindowsQuotes(absl::string_view word, bool closed, bool through_cmd) {
  std::string escaped;
  // Backslashes are doubled only before a quote.
  size_t backslashes = 0;
  for (const char character : word) {
    // Every program reads \", but it would take cmd.exe out of its quotes.
    if (character == '"') escaped += std::string(backslashes, '\\') + (through_cmd ? '"' : '\\');
    escaped += character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
  return escaped + std::string(closed ? backslashes : 0, '\\');
}

absl::StatusOr<std::string> WindowsCommandLine(const std::vector<std::string>& arguments) {
  const bool script = arguments == CmdArguments(arguments.back());
  std::string line = absl::StrJoin(arguments, " ", [&](std::string* out, const std::string& word) {
    if (script && &word == &arguments.back()) {
      absl::StrAppend(out, "\"", word, "\"");
    } else if (word.empty() || word.find_first_of(" \t\n\v\"*?") != std::string::npos) {
      absl::StrAppend(out, "\"", InsideWindowsQuotes(word, /*closed=*/true, /*through_cmd=*/false),
                      "\"");
    } else {
      *out += word;
    }
  });
  const size_t longest = script ? kLongestCmdLine : kLongestWindowsLine;
  if (line.size() <= longest) return line;
  return BadInput("its command line is longer than Windows' limit of ", longest,
                  " characters; set a smaller batch");
}

}  // namespace perflab::text
