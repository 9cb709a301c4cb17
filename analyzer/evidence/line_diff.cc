#include "analyzer/evidence/line_diff.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "absl/strings/str_format.h"

namespace perflab::analyzer {

std::vector<std::string> LineEdits(const std::vector<std::string>& before,
                                   const std::vector<std::string>& after) {
  const size_t width = after.size();
  // Whether the longest common subsequence from there on does without the line of `before`.
  std::vector<bool> drops(before.size() * width);
  std::vector<uint32_t> longest(width + 1);
  std::vector<uint32_t> below(width + 1);
  for (size_t row = before.size(); row-- > 0; longest.swap(below)) {
    for (size_t column = width; column-- > 0;) {
      drops[row * width + column] = below[column] >= longest[column + 1];
      longest[column] = before[row] == after[column] ? below[column + 1] + 1
                                                     : std::max(below[column], longest[column + 1]);
    }
  }
  std::vector<std::string> edits;
  for (size_t row = 0, column = 0; row < before.size() || column < width;) {
    if (row < before.size() && column < width && before[row] == after[column]) {
      edits.push_back(" " + before[row++]);
      ++column;
    } else if (column == width || (row < before.size() && drops[row * width + column])) {
      edits.push_back("-" + before[row++]);
    } else {
      edits.push_back("+" + after[column++]);
    }
  }
  return edits;
}

std::vector<std::string> UnifiedDiff(const std::vector<std::string>& before,
                                     const std::vector<std::string>& after) {
  constexpr size_t kContext = 3;
  const std::vector<std::string> edits = LineEdits(before, after);
  const auto count = [&](size_t from, size_t to, char mark) {
    return to - from -
           std::ranges::count(std::span(edits).subspan(from, to - from), mark,
                              [](const std::string& edit) { return edit.front(); });
  };
  std::vector<std::string> lines;
  for (size_t at = 0; at < edits.size(); ++at) {
    if (edits[at].front() == ' ') continue;
    const size_t start = at - std::min(at, kContext);
    for (size_t next = at + 1; next < edits.size() && next <= at + 2 * kContext + 1; ++next) {
      if (edits[next].front() != ' ') at = next;
    }
    const size_t end = std::min(edits.size(), at + kContext + 1);
    lines.push_back(absl::StrFormat("@@ -%d,%d +%d,%d @@", count(0, start, '+') + 1,
                                    count(start, end, '+'), count(0, start, '-') + 1,
                                    count(start, end, '-')));
    std::ranges::copy(std::span(edits).subspan(start, end - start), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace perflab::analyzer
