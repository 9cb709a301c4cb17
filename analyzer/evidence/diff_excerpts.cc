#include "analyzer/evidence/diff_excerpts.h"

#include <re2/re2.h>
#include <algorithm>

namespace perflab::analyzer {
namespace {

constexpr size_t kContextLines = 3;
constexpr size_t kLongestExcerpt = 32;
// Of the growth of the line that grew most.
constexpr double kLeastShareShown = 0.1;

bool IsChanged(const DiffLine& line) { return !line.text().starts_with(' '); }

// False where a hunk ends.
bool Follows(const DiffLine& before, const DiffLine& line) {
  return IsChanged(before) || IsChanged(line) || line.diff_number() == before.diff_number() + 1;
}

// Grows an excerpt around each seed, in their order, for as long as lines that are `wanted` are
// near.
void AddExcerpts(std::span<const DiffLine> lines, std::span<const size_t> seeds,
                 const std::vector<bool>& wanted, std::vector<bool>& taken,
                 std::vector<Excerpt>& excerpts) {
  for (const size_t seed : seeds) {
    if (taken[seed]) continue;
    Excerpt excerpt{seed, seed + 1};
    size_t context_before = 0;
    size_t context_after = 0;
    for (bool grew = true; grew && excerpt.to - excerpt.from < kLongestExcerpt;) {
      grew = false;
      const size_t next = excerpt.to;
      const bool can_append =
          next < lines.size() && !taken[next] && Follows(lines[next - 1], lines[next]);
      if (can_append && context_after < kContextLines) {
        context_after = wanted[next] ? 0 : context_after + 1;
        ++excerpt.to;
        grew = true;
      }
      const size_t first = excerpt.from;
      const bool can_prepend =
          first > 0 && !taken[first - 1] && Follows(lines[first - 1], lines[first]);
      if (can_prepend && context_before < kContextLines) {
        context_before = wanted[first - 1] ? 0 : context_before + 1;
        --excerpt.from;
        grew = true;
      }
    }
    for (size_t at = excerpt.from; at < excerpt.to; ++at) taken[at] = true;
    excerpts.push_back(excerpt);
  }
}

}  // namespace

std::vector<DiffLine> NumberedLines(std::span<const std::string> diff) {
  static const RE2 header(R"(^@@ -(\d+)(?:,\d+)? \+(\d+))");
  std::vector<DiffLine> lines;
  uint32_t in_base = 1;
  uint32_t in_diff = 1;
  for (const std::string& text : diff) {
    if (RE2::PartialMatch(text, header, &in_base, &in_diff) || text.starts_with('\\')) continue;
    DiffLine& line = lines.emplace_back();
    line.set_text(text.empty() ? " " : text);
    if (!text.starts_with('+')) line.set_base_number(in_base++);
    if (!text.starts_with('-')) line.set_diff_number(in_diff++);
  }
  return lines;
}

std::vector<double> GrowthOfLines(std::span<const DiffLine> lines, double sign) {
  const auto later = [&](const DiffLine& line) { return sign > 0 ? line.diff() : line.base(); };
  std::vector<double> growth;
  for (size_t from = 0, to = 1; from < lines.size(); from = to++) {
    while (IsChanged(lines[from]) && to < lines.size() && IsChanged(lines[to])) ++to;
    double net = 0;
    double whole = 0;
    for (const DiffLine& line : lines.subspan(from, to - from)) {
      net += sign * (line.diff() - line.base());
      whole += later(line);
    }
    for (const DiffLine& line : lines.subspan(from, to - from))
      growth.push_back(whole > 0 ? net * later(line) / whole : 0);
  }
  return growth;
}

bool IsHotter(const Excerpt& one, const Excerpt& other) {
  return std::pair(one.growth, one.cost) > std::pair(other.growth, other.cost);
}

std::vector<Excerpt> ExcerptsOf(std::span<const DiffLine> lines, double sign) {
  if (lines.empty()) return {};
  const std::vector<double> growth = GrowthOfLines(lines, sign);
  const double least = kLeastShareShown * std::ranges::max(growth);
  std::vector<size_t> hot;
  std::vector<size_t> changed;
  std::vector<bool> wanted(lines.size());
  for (size_t at = 0; at < lines.size(); ++at) {
    const bool is_hot = growth[at] > 0 && growth[at] >= least;
    if (is_hot) hot.push_back(at);
    if (IsChanged(lines[at])) changed.push_back(at);
    wanted[at] = is_hot || (IsChanged(lines[at]) && lines[at].base() + lines[at].diff() >= least);
  }
  std::ranges::stable_sort(hot, std::greater<>(), [&](size_t at) { return growth[at]; });
  std::vector<bool> taken(lines.size());
  std::vector<Excerpt> excerpts;
  AddExcerpts(lines, hot, wanted, taken, excerpts);
  for (const size_t at : changed) wanted[at] = true;
  AddExcerpts(lines, changed, wanted, taken, excerpts);
  for (Excerpt& excerpt : excerpts) {
    for (size_t at = excerpt.from; at < excerpt.to; ++at) {
      excerpt.growth += growth[at] >= least ? std::max(growth[at], 0.0) : 0;
      excerpt.cost += lines[at].base() + lines[at].diff();
    }
  }
  std::ranges::stable_sort(excerpts, IsHotter);
  return excerpts;
}

}  // namespace perflab::analyzer
