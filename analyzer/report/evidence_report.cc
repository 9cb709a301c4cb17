#include "analyzer/report/evidence_report.h"

#include <cmath>
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/output/quantity.h"
#include "common/protocol/json.h"
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

using profiles::ShortFunctionName;

// Anything less would be shown as 0.00.
constexpr double kSmallestCostShown = 0.005;

std::string CostText(double value) {
  return absl::StrFormat("%.*f", value >= 100 || value == std::floor(value) ? 0 : 2, value);
}

std::string CostIfAny(double value) { return value < kSmallestCostShown ? "" : CostText(value); }

template <typename Counts>
void WriteCounts(const std::string& what, const Counts& counts, output::Page& page,
                 const std::string& suffix = "") {
  output::TextTable table{
      {{what},
       {"Baseline" + suffix, output::Align::kRight},
       {"Compare" + suffix, output::Align::kRight},
       {suffix.empty() ? "Compare/Baseline" : "IR Ratio", output::Align::kRight}}};
  const bool of_functions = what.find('(') != std::string::npos;
  for (const v1::Evidence::Count& one : counts) {
    table.rows.push_back(
        {{of_functions ? ShortFunctionName(one.name()) : one.name()},
         {CostText(one.base())},
         {CostText(one.diff())},
         {one.base() >= kSmallestCostShown ? output::RatioText(one.diff() / one.base()) : "-"}});
  }
  if (!table.rows.empty()) page.Table(table);
}

// Each line keeps its mark in front, by which a page colours it.
void WriteSources(const v1::Evidence& evidence, size_t most_lines, output::Page& page) {
  int width = 0;
  for (const v1::SourceExcerpt& excerpt : evidence.sources()) {
    for (const v1::SourceExcerpt::Line& line : excerpt.lines())
      width =
          std::max(width, static_cast<int>(CostIfAny(std::max(line.base(), line.diff())).size()));
  }
  std::vector<std::string> shown;
  for (const v1::SourceExcerpt& excerpt : evidence.sources()) {
    if (shown.size() >= most_lines) break;
    shown.push_back(absl::StrCat("@@ ", excerpt.path(), " @@"));
    for (const v1::SourceExcerpt::Line& line : excerpt.lines()) {
      const std::string costs =
          absl::StrFormat("%*s %*s |", std::max(width, 5), CostIfAny(line.base()),
                          std::max(width, 5), CostIfAny(line.diff()));
      shown.push_back(
          absl::StrFormat("%s%s%5d  %s", line.text().substr(0, 1), width > 0 ? costs : "",
                          line.diff_number() == 0 ? line.base_number() : line.diff_number(),
                          absl::ClippedSubstr(line.text(), 1)));
    }
  }
  if (shown.empty()) return;
  page.Paragraph(width > 0
                     ? "The source and its diff, after each line's cost in the baseline and now:"
                     : "The diff:");
  page.Preformatted(shown);
}

void WriteEvidenceDetails(const v1::Evidence& evidence, size_t lines, output::Page& page) {
  for (const std::string& note : evidence.notes()) page.Paragraph(note);
  WriteCounts(absl::StrCat(evidence.measure() == "bytes" ? "Part (" : "Function (",
                           evidence.profile_unit(), ")"),
              evidence.functions(), page);
  WriteCounts("Library code that they call (the same unit)", evidence.library_functions(), page);
  if (!evidence.calls().nodes().empty()) {
    page.Widget("flame-graph",
                {{"calls", rpc::ToApiJson(evidence.calls())}, {"unit", evidence.profile_unit()}});
  }
  WriteSources(evidence, lines, page);
  WriteCodeDiffs(std::vector(evidence.code().begin(), evidence.code().end()), lines, page);
  if (evidence.has_instructions())
    WriteCounts("Counted", std::array{evidence.instructions()}, page, " IR");
  WriteCounts("Measure", evidence.counts(), page);
  WriteCounts("Allocation", evidence.allocations(), page);
  if (evidence.runs().empty()) return;
  page.Paragraph("The profiles, traces and listings of both sides:");
  page.Preformatted({absl::StrCat("perflab download ", absl::StrJoin(evidence.runs(), " "),
                                  " --output evidence")});
}

std::string PlatformText(const v1::Evidence& evidence) {
  return absl::StrCat(evidence.platform().machine(), "/", evidence.platform().configuration());
}

std::vector<std::string> LinesOf(const v1::CodeDiff& code, size_t most) {
  size_t width = 0;
  for (const double count : code.executed()) width = std::max(width, CostIfAny(count).size());
  std::vector<std::string> shown(code.lines().begin(), code.lines().end());
  for (int at = 0; at < std::min(code.lines_size(), code.executed_size()); ++at) {
    if (width > 0 && !shown[at].empty() && !shown[at].starts_with('@'))
      shown[at].insert(1, absl::StrFormat("%*s | ", width, CostIfAny(code.executed(at))));
  }
  if (shown.size() > most) {
    shown[most] = "@@ the listings have the rest @@";
    shown.resize(most + 1);
  }
  return shown;
}

}  // namespace

void WriteEvidence(const v1::Evidence& evidence, size_t lines, output::Page& page) {
  page.Heading(absl::StrCat("Evidence: ", evidence.benchmark(), " on ", PlatformText(evidence)));
  if (!evidence.summary().empty()) page.Paragraph(evidence.summary());
  WriteEvidenceDetails(evidence, lines, page);
}

void WriteExplanations(const v1::Conclusion& conclusion, size_t lines, output::Page& page) {
  const auto& all = conclusion.explanations();
  if (all.size() == 1) {
    page.Paragraph(all[0].summary());
    return WriteEvidenceDetails(all[0], lines, page);
  }
  const bool one_platform = std::ranges::all_of(
      all, [&](const v1::Evidence& one) { return PlatformText(one) == PlatformText(all[0]); });
  for (const v1::Evidence& one : all)
    page.Paragraph(one_platform ? one.summary()
                                : absl::StrCat("On ", PlatformText(one), ", ", one.summary()));
  for (const v1::Evidence& one : all) WriteEvidence(one, lines, page);
}

void WriteCodeDiffs(std::span<const v1::CodeDiff> code, size_t lines, output::Page& page) {
  std::vector<std::string> same;
  for (const v1::CodeDiff& one : code) {
    const std::string name = ShortFunctionName(one.function());
    const bool has_counts = !one.executed().empty();
    const char* counted = has_counts ? "; the hottest first, after the count of each:" : ":";
    if (one.lines().empty()) {
      same.push_back(name);
    } else if (one.base_length() == 0 || one.diff_length() == 0) {
      page.Paragraph(absl::StrCat(
          name, has_counts ? " runs only in the " : " is only in the ",
          one.base_length() == 0 ? "newer" : "older",
          " code: ", output::CountText(one.base_length() + one.diff_length(), "instruction"),
          has_counts ? counted : "."));
      const bool is_first = &one == code.data();
      if (has_counts) page.Preformatted(LinesOf(one, is_first ? lines : lines / 3));
    } else {
      page.Paragraph(absl::StrCat(name, " changed, from ", one.base_length(), " to ",
                                  output::CountText(one.diff_length(), "instruction"), counted));
      page.Preformatted(LinesOf(one, lines));
    }
  }
  if (same.empty()) return;
  page.Paragraph(same.size() == code.size()
                     ? absl::StrCat("The same code, but for addresses: ", absl::StrJoin(same, "; "))
                     : absl::StrCat("The same code in ",
                                    output::CountText(same.size(), "other function"), "."));
}

}  // namespace perflab::analyzer
