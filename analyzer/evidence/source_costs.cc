#include "analyzer/evidence/source_costs.h"

#include <algorithm>
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "analyzer/evidence/diff_excerpts.h"
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostFilesAsked = 16;
constexpr size_t kMostExcerpts = 8;
// Past this many files, most of what changed has nothing to do with the benchmark.
constexpr uint32_t kMostFilesAllShown = 10;

}  // namespace

SourceCosts::SourceCosts(const ProfilePair& compared, std::span<const std::string> functions,
                         const Disassembly& disassembly)
    : sign_(compared.sign) {
  for (const size_t side : {kBase, kDiff}) {
    for (const auto& [location, costs] : compared.profiles[side].locations) {
      if (costs[compared.cost] <= 0 || std::ranges::count(functions, location.function) == 0)
        continue;
      profiles::CodeLocation source = SourceOf(location, side, compared, disassembly);
      if (source.line == 0 || profiles::IsLibraryCode("", "", source.file)) continue;
      entries_.push_back(
          {side, location.function == functions.front(), std::move(source), costs[compared.cost]});
    }
  }
}

std::vector<std::string> SourceCosts::Names() const {
  std::map<std::string, double> costs;
  for (const Entry& entry : entries_) costs[entry.source.file] += entry.cost;
  std::vector<std::string> names;
  std::ranges::transform(costs, std::back_inserter(names), [](auto& one) { return one.first; });
  std::ranges::stable_sort(names, std::greater<>(), [&](auto& name) { return costs[name]; });
  names.resize(std::min(names.size(), kMostFilesAsked));
  return names;
}

std::vector<DiffLine> SourceCosts::LinesOf(const v1::SourceDiffs::File& file,
                                           bool first_only) const {
  BySide<std::map<uint32_t, double>> costs;
  for (const Entry& entry : entries_) {
    if ((entry.of_first || !first_only) && std::ranges::count(file.names(), entry.source.file) > 0)
      costs[entry.side][entry.source.line] += entry.cost;
  }
  if (file.hunks().empty()) return {};
  const std::vector<std::string> text = absl::StrSplit(file.hunks(), '\n');
  std::vector<DiffLine> lines = NumberedLines(text);
  for (DiffLine& line : lines) {
    line.set_base(costs[kBase][line.base_number()]);
    line.set_diff(costs[kDiff][line.diff_number()]);
  }
  return lines;
}

std::optional<SourceCosts::Hottest> SourceCosts::HottestLine(const v1::SourceDiffs& diffs) const {
  const size_t side = sign_ > 0 ? kDiff : kBase;
  std::optional<Hottest> hottest;
  double most = 0;
  for (const v1::SourceDiffs::File& file : diffs.files()) {
    const std::vector<DiffLine> lines = LinesOf(file, /*first_only=*/true);
    const std::vector<double> growth = GrowthOfLines(lines, sign_);
    const auto top = std::ranges::max_element(growth);
    if (top == growth.end() || *top <= most) continue;
    most = *top;
    const DiffLine& line = lines[top - growth.begin()];
    hottest = {file.path(), side == kDiff ? line.diff_number() : line.base_number()};
    for (const Entry& entry : entries_) {
      if (entry.side == side && entry.of_first && entry.source.line == hottest->line &&
          std::ranges::count(file.names(), entry.source.file) > 0)
        hottest->function = entry.source.function;
    }
  }
  return hottest;
}

std::vector<v1::SourceExcerpt> SourceCosts::Excerpts(const v1::SourceDiffs& diffs) const {
  struct Candidate {
    Excerpt excerpt;
    v1::SourceExcerpt source;
  };
  std::vector<Candidate> all;
  double most = 0;
  for (const v1::SourceDiffs::File& file : diffs.files()) {
    const std::vector<DiffLine> lines = LinesOf(file, /*first_only=*/false);
    for (const Excerpt& excerpt : ExcerptsOf(lines, sign_)) {
      if (excerpt.cost == 0 && diffs.changed() > kMostFilesAllShown) continue;
      most = std::max(most, excerpt.growth);
      v1::SourceExcerpt& source = all.emplace_back(Candidate{excerpt, {}}).source;
      source.set_path(file.path());
      for (size_t at = excerpt.from; at < excerpt.to; ++at) {
        DiffLine& line = *source.add_lines() = lines[at];
        line.set_text(Clipped(absl::StrReplaceAll(line.text(), {{"\t", "    "}, {"\r", ""}})));
      }
    }
  }
  std::ranges::stable_sort(all, IsHotter, &Candidate::excerpt);
  const auto has_change = [](const v1::SourceExcerpt& excerpt) {
    return std::ranges::any_of(excerpt.lines(),
                               [](auto& line) { return !line.text().starts_with(' '); });
  };
  // Where the lines that grew are as they were, the cause is among the other changes.
  const bool cause_is_shown = most > 0 && has_change(all.front().source);
  std::erase_if(all, [&](const Candidate& one) {
    const bool grew_little = one.excerpt.growth < most / 20;
    const bool is_beside_cause = cause_is_shown && one.excerpt.cost == 0;
    return grew_little && (!has_change(one.source) || is_beside_cause);
  });
  all.resize(std::min(all.size(), kMostExcerpts));
  std::vector<v1::SourceExcerpt> excerpts;
  std::ranges::transform(all, std::back_inserter(excerpts), &Candidate::source);
  return excerpts;
}

}  // namespace perflab::analyzer
