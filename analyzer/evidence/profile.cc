#include "analyzer/evidence/profile.h"

#include <vector>
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analyzer/evidence/listing.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

double NumberAt(absl::string_view line, size_t index) {
  const std::vector<absl::string_view> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
  double number = 0;
  return index < words.size() && absl::SimpleAtod(words[index], &number) ? number : 0;
}

bool IsHeapCall(absl::string_view symbol) {
  return symbol == "malloc" || symbol == "calloc" || symbol == "realloc" ||
         symbol == "aligned_alloc" || symbol == "posix_memalign";
}

}  // namespace

void Profile::Add(absl::string_view callgrind) {
  absl::string_view file;
  absl::string_view callee;
  Function* function = nullptr;
  bool after_call = false;
  for (absl::string_view line : absl::StrSplit(callgrind, '\n', absl::SkipEmpty())) {
    if (absl::ConsumePrefix(&line, "ob=")) {
      file = line;
    } else if (absl::ConsumePrefix(&line, "cfn=")) {
      callee = line;
    } else if (absl::ConsumePrefix(&line, "fn=")) {
      // An address differs from one build to the next, so such functions count as one.
      const std::string symbol = absl::StartsWith(line, "0x") ? "" : text::ValidUtf8(line);
      const std::string path = text::ValidUtf8(file);
      function = &functions[symbol.empty() ? "unnamed code in " + path.substr(path.rfind('/') + 1)
                                           : Demangled(symbol)];
      function->symbol = symbol;
      function->file = path;
    } else if (absl::ConsumePrefix(&line, "calls=")) {
      after_call = true;
      heap_calls += IsHeapCall(callee) ? NumberAt(line, 0) : 0;
    } else if (absl::StrContains("0123456789+-*", line.front()) &&
               !std::exchange(after_call, false) && function != nullptr) {
      const double own = NumberAt(line, 1);
      function->instructions += own;
      instructions += own;
    }
  }
}

void Profile::Scale(double factor) {
  for (auto& [name, function] : functions) function.instructions *= factor;
  instructions *= factor;
  heap_calls *= factor;
}

std::optional<Counters> ParseCounters(absl::string_view csv) {
  enum Field : uint8_t { kCount, kUnit, kEvent, kRunTime, kPercentOfTime };
  Counters counters;
  double percent = 0;
  for (const absl::string_view line : absl::StrSplit(csv, '\n')) {
    const std::vector<absl::string_view> fields =
        absl::StrSplit(line, absl::StrContains(line, ';') ? ';' : ',');
    if (fields.size() <= kPercentOfTime) continue;
    const auto number = [&](Field field) {
      return NumberAt(absl::StrReplaceAll(fields[field], {{",", "."}}), 0);
    };
    // Each kind of core has a line, scaled as if the whole launch had run on that kind.
    if (absl::StrContains(fields[kEvent], "instructions") && number(kCount) > 0) {
      counters.instructions += number(kCount) * number(kPercentOfTime);
      percent += number(kPercentOfTime);
    }
    if (absl::StartsWith(fields[kEvent], "task-clock"))
      counters.cpu_ns = number(kCount) * (fields[kUnit] == "msec" ? 1e6 : 1);
  }
  if (counters.instructions <= 0 || counters.cpu_ns <= 0) return std::nullopt;
  counters.instructions /= percent;
  return counters;
}

}  // namespace perflab::analyzer
