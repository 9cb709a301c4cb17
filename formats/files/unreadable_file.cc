#include "formats/files/unreadable_file.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "formats/history/github_action_history.h"
#include "formats/readers/reader.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace {

// The tool that compressed these bytes, if it is a common one that perflab does not undo.
absl::string_view OtherCompressor(absl::string_view bytes) {
  if (absl::StartsWith(bytes, "\3757zXZ")) return "xz";
  if (absl::StartsWith(bytes, "\x28\xb5\x2f\xfd")) return "zstd";
  if (absl::StartsWith(bytes, "7z\xbc\xaf")) return "7-Zip";
  return absl::StartsWith(bytes, "BZh") && absl::ClippedSubstr(bytes, 4, 6) == "1AY&SY" ? "bzip2"
                                                                                        : "";
}

}  // namespace

absl::Status NoKnownFormatError(absl::string_view paths) {
  return BadInput(
      paths, ": no benchmark results of a known format. A plain CSV file needs a header with the ",
      "columns benchmark and value. Any other text can be read by a pattern, in a suite or with ",
      "--pattern; try one with: perflab show FILE --pattern ",
      R"('(?P<benchmark>\w+) took (?P<value>[\d.]+) ?(?P<unit>\w+)')");
}

absl::Status UnreadableFileError(Document& document) {
  const absl::string_view text = document.text();
  const std::string path = text::Printable(document.file().path);
  if (const absl::string_view tool = OtherCompressor(document.file().bytes); !tool.empty()) {
    return BadInput(path, ": the file is compressed with ", tool,
                    "; unpack it, or use gzip or zip");
  }
  if (!document.source().ok()) return document.source().status();
  if (absl::StripAsciiWhitespace(text).empty()) return BadInput(path, ": the file is empty");
  if (absl::StrContains(text.substr(0, 4), '\0')) {
    return BadInput(path,
                    ": the file is binary, or UTF-16 with no byte order mark; save it as UTF-8");
  }
  if (absl::StartsWith(text, R"({"type":"Metric",)"))
    return BadInput(path,
                    ": the file holds the raw points of k6; give it --summary-export FILE instead");
  if (IsActionHistory(document)) {
    return BadInput(path, ": the file is a history of github-action-benchmark; read it with ",
                    "`perflab detect` or `perflab import --history`");
  }
  // A log's line may start with a bracket too.
  static const RE2 json_start(R"(^\s*(?:\{|\[\s*(?:$|[\[{"])))");
  if (!document.json_status().ok() && Search(text, json_start)) return document.json_status();
  return NoKnownFormatError(path);
}

bool IsDamagedResult(const Document& document) {
  if (document.json_status().ok()) return false;
  const absl::string_view text = absl::StripAsciiWhitespace(document.text());
  const bool unclosed = !absl::EndsWith(text, "}") && !absl::EndsWith(text, "]");
  return ResemblesJsonResults(text) || (absl::EndsWithIgnoreCase(document.file().path, ".json") &&
                                        unclosed && (text.empty() || StartsLikeJson(text)));
}

}  // namespace perflab::formats
