#include "formats/readers/go_lines.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats::go {
namespace {

bool EndsWord(char character) {
  return character == ' ' || character == '\t' || character == '\x1b';
}

void SplitWords(absl::string_view line, std::vector<absl::string_view>& words) {
  words.clear();
  while (!line.empty()) {
    auto size = static_cast<size_t>(std::ranges::find_if(line, EndsWord) - line.begin());
    if (size > 0) {
      words.push_back(line.substr(0, size));
    } else {
      // A colour code is an escape, a bracket, numbers and a letter.
      size = absl::StartsWith(line, "\x1b[")
                 ? std::min(line.find_first_not_of("0123456789;", 2), line.size() - 1) + 1
                 : 1;
    }
    line.remove_prefix(size);
  }
}

}  // namespace

void ForEachLine(absl::string_view text, absl::FunctionRef<bool(const Line&)> visit) {
  std::vector<absl::string_view> words;
  for (absl::string_view rest = text; !rest.empty();) {
    const Location location = text.size() - rest.size();
    const absl::string_view line = TakeLine(rest);
    SplitWords(line, words);
    if (!words.empty() && !visit({location, words, location + line.size() == text.size()})) return;
  }
}

bool IsBenchmarkName(absl::string_view word) {
  return absl::ConsumePrefix(&word, "Benchmark") &&
         (word.empty() || !absl::ascii_islower(static_cast<unsigned char>(word.front())));
}

bool IsResult(Words words) {
  if (words.size() < 3 || words.size() % 2 == 0 ||
      !std::ranges::all_of(words[0], absl::ascii_isdigit))
    return false;
  for (size_t at = 1; at < words.size(); at += 2) {
    if (!ParseNumber(words[at]) || ParseNumber(words[at + 1])) return false;
  }
  return true;
}

bool LooksLikeResult(Words words) {
  return words.size() > 1 && std::ranges::find(words.subspan(1), "ns/op") != words.end();
}

size_t FindVerdict(Words words) {
  for (size_t at = 2; at < words.size(); ++at) {
    if (words[at - 2] == "---" && (words[at - 1] == "FAIL:" || words[at - 1] == "SKIP:") &&
        IsBenchmarkName(words[at]))
      return at;
  }
  return words.size();
}

bool IsLogged(Words words) {
  return absl::EndsWith(words[0], ":") && absl::StrContains(words[0], ".go:");
}

bool IsEndOfProcess(Words words) {
  if (words.size() == 1) return words[0] == "PASS" || words[0] == "FAIL";
  if (words.size() < 3 || (words[0] != "ok" && words[0] != "FAIL")) return false;
  // A duration, "(cached)" or "[build failed]".
  return absl::StartsWith(words[2], "(") || absl::StartsWith(words[2], "[") ||
         (absl::EndsWith(words[2], "s") && ParseNumber(absl::StripSuffix(words[2], "s")));
}

MetricAndUnit MetricOf(absl::string_view written) {
  if (written == "allocs/op") return {std::string(kAllocations), {"allocs/op"}};
  std::string metric = CounterMetric(written);
  if (written == "ns/op") metric = std::string(kTime);
  if (written == "MB/s") metric = std::string(kThroughput);
  if (written == "B/op") metric = std::string(kAllocated);
  return {metric, CounterUnit(written)};
}

absl::string_view ProcessorSuffix(absl::string_view name) {
  const size_t dash = name.find_last_not_of("0123456789");
  return dash != absl::string_view::npos && name[dash] == '-' && dash + 1 < name.size()
             ? name.substr(dash)
             : "";
}

}  // namespace perflab::formats::go
