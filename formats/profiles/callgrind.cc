#include "formats/profiles/callgrind.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "formats/profiles/call_graph.h"
#include "formats/profiles/function_names.h"
#include "formats/syntax/source.h"

namespace perflab::profiles {
namespace {

using Words = std::vector<absl::string_view>;

Words WordsOf(absl::string_view line) { return absl::StrSplit(line, ' ', absl::SkipEmpty()); }

Costs CostsOf(const Words& events, std::span<const absl::string_view> counts) {
  static const std::map<absl::string_view, CostKind> kinds = {
      {"Ir", kInstructions},       {"I1mr", kFirstLevelMisses}, {"D1mr", kFirstLevelMisses},
      {"D1mw", kFirstLevelMisses}, {"ILmr", kLastLevelMisses},  {"DLmr", kLastLevelMisses},
      {"DLmw", kLastLevelMisses},  {"Bcm", kMispredictions},    {"Bim", kMispredictions},
      {"sysTime", kWaitingNs},     {"sysCpuTime", kKernelNs},   {"Ns", kTimeNs}};
  Costs costs;
  for (size_t at = 0; at < std::min(events.size(), counts.size()); ++at) {
    const auto kind = kinds.find(events[at]);
    uint64_t count = 0;
    if (kind != kinds.end() && absl::SimpleAtoi(counts[at], &count))
      costs[kind->second] += static_cast<double>(count);
  }
  costs[kWaitingNs] = std::max(0.0, costs[kWaitingNs] - costs[kKernelNs]);
  return costs;
}

// A name is given once as "(7) name", and then as "(7)".
class NameTable {
 public:
  absl::string_view Resolve(absl::string_view written) {
    const size_t end = written.find(')');
    int number = 0;
    if (!absl::StartsWith(written, "(") || end == absl::string_view::npos ||
        !absl::SimpleAtoi(written.substr(1, end - 1), &number))
      return written;
    if (end + 2 < written.size()) names_[number] = written.substr(end + 2);
    return names_[number];
  }

 private:
  std::map<int, absl::string_view> names_;
};

class DumpReader {
 public:
  void Read(absl::string_view text) {
    objects_ = files_ = symbols_ = {};
    function_ = nullptr;
    while (!text.empty()) ReadLine(formats::TakeLine(text));
  }

  Profile Finish() && {
    for (auto& [whole, costs] : StacksOf(graph_)) {
      // The loader's own start is unnamed, and is also where every stack begins.
      const bool is_loader = absl::StrContains(profile_.functions[whole.back()].object, "/ld-");
      if (is_loader || IsHarnessWork(whole)) continue;
      Stack stack = whole;
      TrimToBenchmark(stack);
      Costs& own = profile_.stacks[stack];
      own += costs;
      // A child's time is in its own profile.
      if (IsWaitForChild(stack.back())) own[kWaitingNs] = 0;
      if (IsWait(stack.back())) own[kWaitingNs] = own[kTimeNs];
    }
    // The frames that lead to the benchmark have had all of it called from them.
    std::set<absl::string_view> kept;
    for (const auto& [stack, costs] : profile_.stacks) kept.insert(stack.begin(), stack.end());
    std::erase_if(profile_.locations,
                  [&](auto& one) { return !kept.contains(one.first.function); });
    return std::move(profile_);
  }

 private:
  void ReadLine(absl::string_view line) {
    if (line.empty()) return;
    if (absl::ascii_isdigit(line.front()) || absl::StrContains("+-*", line.front()))
      return ReadCosts(WordsOf(line));
    if (absl::ConsumePrefix(&line, "events:")) events_ = WordsOf(line);
    if (absl::ConsumePrefix(&line, "positions:")) has_addresses_ = absl::StrContains(line, "instr");
    const std::pair<absl::string_view, absl::string_view> entry =
        absl::StrSplit(line, absl::MaxSplits('=', 1));
    const auto& [key, value] = entry;
    if (key == "ob") object_ = objects_.Resolve(value);
    if (key == "cob") callee_object_ = objects_.Resolve(value);
    if (key == "fl") function_file_ = file_ = files_.Resolve(value);
    if (key == "fi" || key == "fe") file_ = files_.Resolve(value);
    if (key == "cfi" || key == "cfl") callee_file_ = files_.Resolve(value);
    if (key == "fn") {
      file_ = function_file_;
      function_ = &Declare(symbols_.Resolve(value), object_, file_);
    }
    if (key == "cfn") {
      callee_ = &Declare(symbols_.Resolve(value), callee_object_.empty() ? object_ : callee_object_,
                         callee_file_.empty() ? file_ : callee_file_);
      callee_object_ = callee_file_ = "";
    }
    if (key == "calls" && callee_ != nullptr) {
      in_call_ = true;
      uint64_t calls = 0;
      if (IsHeapCall(*callee_) && absl::SimpleAtoi(value.substr(0, value.find(' ')), &calls))
        profile_.heap_calls += static_cast<double>(calls);
    }
  }

  const std::string& Declare(absl::string_view written, absl::string_view object,
                             absl::string_view file) {
    const std::string symbol = absl::StartsWith(written, "0x") ? "" : text::ValidUtf8(written);
    const std::string path = text::ValidUtf8(object);
    const auto [entry, is_new] =
        profile_.functions.try_emplace(symbol.empty() ? UnnamedCodeIn(path) : Demangled(symbol));
    if (is_new) {
      // Native code's file may be that of what was inlined at its start.
      const bool by_file = object.empty();
      entry->second = {symbol, path, IsLibraryCode(entry->first, path, by_file ? file : "")};
      graph_[entry->first];
    }
    return entry->first;
  }

  void ReadCosts(const Words& words) {
    const bool is_call = std::exchange(in_call_, false);
    const size_t positions = has_addresses_ ? 2 : 1;
    if (function_ == nullptr || words.size() < positions) return;
    const Costs costs = CostsOf(events_, std::span(words).subspan(positions));
    if (is_call) {
      graph_[*callee_].callers[*function_] += costs;
    } else {
      graph_[*function_].own += costs;
    }
    if (profile_.IsLibrary(*function_) ||
        (is_call && (!profile_.IsLibrary(*callee_) || IsHarnessWork({*callee_}))))
      return;
    CodeLocation location{*function_};
    if (has_addresses_ && !absl::SimpleHexAtoi(words[0], &location.address)) location.address = 0;
    if (!is_call) profile_.executed[location] += costs[kInstructions];
    if (file_ != "???" && absl::SimpleAtoi(words[positions - 1], &location.line))
      location.file = text::ValidUtf8(file_);
    Costs& own = profile_.locations[location];
    own += costs;
    if (is_call && IsWait(*callee_)) own[kWaitingNs] += costs[kTimeNs];
  }

  Profile profile_;
  std::map<std::string, CallNode> graph_;
  NameTable objects_;
  NameTable files_;
  NameTable symbols_;
  Words events_;
  bool has_addresses_ = false;
  bool in_call_ = false;
  absl::string_view object_;
  absl::string_view callee_object_;
  absl::string_view function_file_;
  absl::string_view file_;
  absl::string_view callee_file_;
  const std::string* function_ = nullptr;
  const std::string* callee_ = nullptr;
};

// The rest of the first line that starts so, or empty.
absl::string_view Field(absl::string_view text, absl::string_view start) {
  const size_t at = text.find(absl::StrCat("\n", start));
  if (at == absl::string_view::npos) return "";
  text.remove_prefix(at + 1 + start.size());
  return formats::TakeLine(text);
}

}  // namespace

std::vector<Dump> DumpsOf(absl::string_view file) {
  std::vector<Dump> dumps;
  for (const absl::string_view text : absl::StrSplit(file, "\npart: "))
    dumps.push_back({Field(text, "desc: Trigger: "), text});
  return dumps;
}

Profile ReadDumps(std::span<const Dump> dumps) {
  DumpReader reader;
  for (const Dump& dump : dumps) reader.Read(dump.text);
  return std::move(reader).Finish();
}

Costs TotalsOf(std::span<const Dump> dumps) {
  Costs totals;
  for (const Dump& dump : dumps)
    totals += CostsOf(WordsOf(Field(dump.text, "events:")), WordsOf(Field(dump.text, "totals:")));
  return totals;
}

}  // namespace perflab::profiles
