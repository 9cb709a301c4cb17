#include "analyzer/evidence/instruction_costs.h"

#include <algorithm>
#include "absl/strings/str_format.h"
#include "analyzer/evidence/diff_excerpts.h"
#include "analyzer/evidence/line_diff.h"

namespace perflab::analyzer {

v1::CodeDiff HottestChanges(const std::string& function, const BySide<Routine>& code,
                            BySide<const profiles::Profile*> counted, double sign) {
  v1::CodeDiff diff = DiffCode(code[kBase], code[kDiff]);
  diff.set_function(function);
  if (diff.lines().empty() || counted[kDiff]->executed.empty() ||
      std::max(code[kBase].lines.size(), code[kDiff].lines.size()) > kMostLinesCompared)
    return diff;
  std::vector<DiffLine> lines = NumberedLines(LineEdits(code[kBase].lines, code[kDiff].lines));
  const auto executed = [&](size_t side, uint32_t number) {
    if (number == 0) return 0.0;
    const auto found =
        counted[side]->executed.find({function, "", 0, code[side].addresses[number - 1]});
    return found == counted[side]->executed.end() ? 0 : found->second;
  };
  for (DiffLine& line : lines) {
    line.set_base(executed(kBase, line.base_number()));
    line.set_diff(executed(kDiff, line.diff_number()));
  }
  diff.clear_lines();
  for (const Excerpt& excerpt : ExcerptsOf(lines, sign)) {
    const std::span own = std::span(lines).subspan(excerpt.from, excerpt.to - excerpt.from);
    const auto numbered = std::ranges::find_if(own, &DiffLine::diff_number);
    diff.add_lines(
        numbered == own.end()
            ? absl::StrFormat("@@ from line %d of the base @@", own.front().base_number())
            : absl::StrFormat("@@ from line %d @@", numbered->diff_number()));
    diff.add_executed(0);
    for (const DiffLine& line : own) {
      diff.add_lines(line.text());
      diff.add_executed(line.diff_number() == 0 ? line.base() : line.diff());
    }
  }
  return diff;
}

profiles::CodeLocation SourceOf(const profiles::CodeLocation& location, size_t side,
                                const ProfilePair& compared, const Disassembly& disassembly) {
  const auto code = disassembly.find(location.function);
  if (code == disassembly.end() || code->second[side].addresses.empty()) return location;
  const Routine& routine = code->second[side];
  uint64_t address = location.address;
  if (compared.profiles[side].addresses_are_offsets)
    address += routine.sources.empty() ? 0 : routine.sources.begin()->first;
  // A caller's address is within its call.
  const auto after = routine.sources.upper_bound(address);
  return after == routine.sources.begin() ? location : std::prev(after)->second;
}

}  // namespace perflab::analyzer
