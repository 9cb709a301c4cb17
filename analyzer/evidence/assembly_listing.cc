#include "analyzer/evidence/assembly_listing.h"

#include <re2/re2.h>
#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analyzer/evidence/line_diff.h"
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

using profiles::Demangled;

// Replaces each match of `pattern`, which is one group, with what `change` makes of it.
template <typename Change>
std::string ReplaceEach(const std::string& line, const RE2& pattern, const Change& change) {
  std::string changed;
  re2::StringPiece rest(line);
  const char* copied = line.data();
  for (re2::StringPiece match; RE2::FindAndConsume(&rest, pattern, &match);) {
    changed.append(copied, match.data());
    changed += change(std::string(match));
    copied = match.data() + match.size();
  }
  return changed.append(copied, line.data() + line.size());
}

std::string WithSingleSpaces(std::string line) {
  std::ranges::replace(line, '\t', ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

// Pointers have 33 to 47 bits, and no pattern. Masks and flags have few edges between 0 and 1.
bool LooksLikePointer(const std::string& digits) {
  constexpr int kFewestEdges = 7;
  uint64_t value = 0;
  return absl::SimpleHexAtoi(digits, &value) && std::bit_width(value) > 32 &&
         std::bit_width(value) < 48 && std::popcount(value ^ (value << 1U)) >= kFewestEdges;
}

std::string WithoutJitAddresses(std::string line) {
  static const RE2 long_number(R"(\b((?:0x)?[0-9A-Fa-f]{9,16})\b)");
  static const RE2 absolute(R"(\[(?:0x)?[0-9A-Fa-f]{7,16}\])");
  static const RE2 target(R"(^((?:call|j\w+|bl?) (?:near ptr )?)(?:0x)?[0-9A-Fa-f]{7,16}\b)");
  static const RE2 label(R"(\b(?:G_)?M\d+_((?:L|IG)\d+)\b)");
  RE2::GlobalReplace(&line, absolute, "[ADDRESS]");
  RE2::Replace(&line, target, R"(\1ADDRESS)");
  RE2::GlobalReplace(&line, label, R"(\1)");
  return ReplaceEach(line, long_number, [](const std::string& digits) {
    return LooksLikePointer(digits) ? "ADDRESS" : digits;
  });
}

// What BenchmarkDotNet's disassembler writes. A comment after code names the routine that follows.
std::vector<Routine> ParseDisassemblerOutput(std::span<const absl::string_view> lines) {
  std::vector<Routine> routines = {{"(unnamed)"}};
  bool named = false;
  for (absl::string_view line : lines) {
    if (absl::StartsWith(line, "```") || absl::StartsWith(line, "#") ||
        absl::StartsWith(line, "; Total bytes"))
      continue;
    if (!absl::ConsumePrefix(&line, ";")) {
      routines.back().lines.push_back(WithoutJitAddresses(WithSingleSpaces(std::string(line))));
      named = false;
    } else if (!named) {
      named = true;
      routines.push_back({WithSingleSpaces(std::string(line))});
    }
  }
  return routines;
}

constexpr absl::string_view kJitHeading = "; Assembly listing for method ";

// What the JIT itself prints. It compiles a method several times, and the last one stays in use.
// Unoptimised code says nothing about speed, and is left out.
std::vector<Routine> ParseJitOutput(std::span<const absl::string_view> lines) {
  static const RE2 tier(R"( \([\w -]*(?:Tier|Opts)[\w -]*\)$)");
  static const RE2 unoptimised(R"(; (?:compiling with minopt|MinOpts code|debuggable code))");
  std::vector<Routine> listings;
  bool is_kept = false;
  for (absl::string_view line : lines) {
    std::string text = WithSingleSpaces(std::string(line));
    if (absl::StartsWith(text, kJitHeading)) {
      RE2::Replace(&text, tier, "");
      listings.push_back({text.substr(kJitHeading.size())});
      is_kept = true;
    } else if (is_kept && RE2::FullMatch(text, unoptimised)) {
      listings.pop_back();
      is_kept = false;
    } else if (is_kept && !text.starts_with(';')) {
      listings.back().lines.push_back(WithoutJitAddresses(text.substr(0, text.find(" ;;"))));
    }
  }
  std::set<std::string> seen;
  std::vector<Routine> routines;
  for (Routine& routine : std::views::reverse(listings)) {
    if (seen.insert(routine.name).second) routines.push_back(std::move(routine));
  }
  std::ranges::reverse(routines);
  return routines;
}

struct Instruction {
  std::string address;  // In hexadecimal.
  std::string text;
};

using Instructions = std::vector<Instruction>;

uint64_t AddressOf(const std::string& digits) {
  uint64_t address = 0;
  return absl::SimpleHexAtoi(digits, &address) ? address : 0;
}

// Jumps get labels, other targets keep only their names, and padding goes.
void AddWithoutObjectAddresses(const Instructions& instructions, Routine& routine) {
  static const RE2 reference(R"((.*?)\b([0-9a-f]+) <(.*?)(?:[-+]0x[0-9a-f]+)?>)");
  static const RE2 relative(R"(-?0x[0-9a-f]+(\(%rip\))|(\[rip)[-+]0x[0-9a-f]+)");
  static const RE2 padding(R"((?:data16 |cs )*nop.*|xchg %?ax,%?ax)");
  static const RE2 symbol(R"((_Z[\w$.]+))");
  std::set<std::string> targets;
  std::string before;
  std::string target;
  std::string name;
  for (const auto& [address, text] : instructions) {
    if (RE2::FullMatch(text, reference, &before, &target)) targets.insert(target);
  }
  std::map<std::string, std::string> labels;
  for (const auto& [address, text] : instructions) {
    if (targets.contains(address)) labels.emplace(address, absl::StrCat("L", labels.size()));
  }
  for (auto [address, text] : instructions) {
    if (labels.contains(address)) {
      routine.lines.push_back(labels[address] + ":");
      routine.addresses.push_back(0);
    }
    if (RE2::FullMatch(text, padding)) continue;
    if (RE2::FullMatch(text, reference, &before, &target, &name))
      text = before +
             (labels.contains(target) ? labels[target] : ReplaceEach(name, symbol, Demangled));
    RE2::GlobalReplace(&text, relative, R"(\2ADDRESS\1)");
    routine.lines.push_back(std::move(text));
    routine.addresses.push_back(AddressOf(address));
  }
}

// Follows what `objdump --line-numbers --inlines` prints before each instruction. It names the
// innermost place only when that changes, and the places that inlined it every time.
class SourceTracker {
 public:
  void Read(re2::StringPiece line) {
    static const RE2 function(R"((\S+)\(\):)");
    static const RE2 innermost(R"((\S.*?):(\d+)(?: \(discriminator \d+\))?)");
    static const RE2 caller(R"(inlined by (.+?):(\d+) \((.*)\))");
    profiles::CodeLocation location;
    if (RE2::FullMatch(line, caller, &location.file, &location.line, &location.function)) {
      location.function = Demangled(location.function);
      chain_.push_back(location);
    } else if (RE2::FullMatch(line, function, &location.function)) {
      chain_.front().function = Demangled(location.function);
    } else if (RE2::FullMatch(line, innermost, &location.file, &location.line)) {
      chain_.front().file = location.file;
      chain_.front().line = location.line;
    }
  }

  // For the instruction that has just come.
  std::optional<profiles::CodeLocation> Take() {
    const auto own = std::ranges::find_if(chain_, [](const profiles::CodeLocation& location) {
      return location.line > 0 && !profiles::IsLibraryCode(location.function, "", location.file);
    });
    auto found = own == chain_.end() ? std::nullopt : std::optional(*own);
    chain_.resize(1);
    return found;
  }

 private:
  std::vector<profiles::CodeLocation> chain_{1};
};

std::vector<Routine> ParseObjdump(std::span<const absl::string_view> lines) {
  static const RE2 heading(R"([0-9a-f]+ <(.+)>:)");
  static const RE2 instruction(R"(\s*([0-9a-f]+):\s*\t(?:(?:[0-9a-f]{2,8} )+\s*(?:\t|$))?(.*))");
  struct ListedRoutine {
    Routine routine;
    Instructions instructions;
  };
  std::vector<ListedRoutine> found;
  SourceTracker sources;
  for (const absl::string_view view : lines) {
    const re2::StringPiece line(view.data(), view.size());
    std::string first;
    std::string text;
    if (RE2::FullMatch(line, heading, &first)) {
      found.push_back({Routine{Demangled(first)}, {}});
      sources = {};
    } else if (!found.empty() && RE2::FullMatch(line, instruction, &first, &text) &&
               !text.empty()) {
      found.back().instructions.push_back({first, WithSingleSpaces(text)});
      if (const auto location = sources.Take())
        found.back().routine.sources[AddressOf(first)] = *location;
    } else {
      sources.Read(line);
    }
  }
  std::vector<Routine> routines;
  routines.reserve(found.size());
  for (auto& [routine, code] : found)
    AddWithoutObjectAddresses(code, routines.emplace_back(std::move(routine)));
  return routines;
}

uint32_t LengthOf(const Routine& routine) {
  return static_cast<uint32_t>(std::ranges::count_if(
      routine.lines, [](const std::string& line) { return !line.ends_with(':'); }));
}

}  // namespace

std::vector<Routine> ParseListing(absl::string_view text) {
  std::vector<absl::string_view> lines =
      absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  std::vector<Routine> routines = ParseObjdump(lines);
  if (routines.empty() && !absl::StrContains(text, " file format "))
    routines = absl::StrContains(text, kJitHeading) ? ParseJitOutput(lines)
                                                    : ParseDisassemblerOutput(lines);
  std::erase_if(routines, [](const Routine& routine) { return routine.lines.empty(); });
  return routines;
}

v1::CodeDiff DiffCode(const Routine& base, const Routine& diff) {
  v1::CodeDiff code;
  code.set_function(diff.name.empty() ? base.name : diff.name);
  code.set_base_length(LengthOf(base));
  code.set_diff_length(LengthOf(diff));
  if (base.lines == diff.lines) return code;
  if (std::max(base.lines.size(), diff.lines.size()) > kMostLinesCompared) {
    code.add_lines("@@ too long to compare line by line @@");
    return code;
  }
  const std::vector<std::string> lines = UnifiedDiff(base.lines, diff.lines);
  code.mutable_lines()->Assign(lines.begin(), lines.end());
  return code;
}

std::vector<v1::CodeDiff> DiffListings(const std::vector<Routine>& base,
                                       const std::vector<Routine>& diff) {
  std::map<std::string, std::deque<const Routine*>> unpaired;
  for (const Routine& routine : base) unpaired[routine.name].push_back(&routine);
  std::vector<v1::CodeDiff> code;
  for (const Routine& routine : diff) {
    std::deque<const Routine*>& same = unpaired[routine.name];
    code.push_back(DiffCode(same.empty() ? Routine() : *same.front(), routine));
    if (!same.empty()) same.pop_front();
  }
  for (const auto& [name, routines] : unpaired) {
    for (const Routine* routine : routines) code.push_back(DiffCode(*routine, {}));
  }
  return code;
}

}  // namespace perflab::analyzer
