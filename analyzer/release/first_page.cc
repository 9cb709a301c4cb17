#include "analyzer/release/first_page.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/release/phrases.h"
#include "analyzer/release/platform_tables.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/matrix_tables.h"
#include "common/output/quantity.h"
#include "model/alert_lifecycle.h"
#include "model/display_text.h"

namespace perflab::analyzer::release {
namespace {

using output::Align;

constexpr size_t kMostImprovementsShown = 5;
constexpr size_t kMostNotesShown = 3;
constexpr size_t kLongestRemark = 100;
constexpr size_t kLongestLine = 240;

// "slower", "larger", or "slower or larger", as a section's benchmarks went.
std::string SectionVerdictText(const Report& report, Section section, v1::Verdict verdict) {
  std::vector<Entry> leading;
  for (const Group& group : report.GroupsOf(section)) {
    for (const Entry& member : group.members)
      leading.push_back({.row = member.row, .worse = member.worse, .better = member.better});
  }
  if (!leading.empty()) return VerdictText(leading, verdict);
  const auto& rows = report.matrix->rows();
  const bool only_sizes = std::ranges::all_of(rows, model::IsSize, &v1::Row::subject);
  return only_sizes ? model::VerdictTextFor(rows[0].subject(), verdict) : model::EnumText(verdict);
}

std::string CountsLine(const Report& report) {
  const std::string several = report.has_one_platform() ? "" : " on several platforms";
  std::vector<std::string> parts = {
      absl::StrCat(report.BenchmarksIn(Section::kLosses), " ",
                   SectionVerdictText(report, Section::kLosses, v1::VERDICT_SLOWER), several),
      absl::StrCat(report.BenchmarksIn(Section::kImprovements), " ",
                   SectionVerdictText(report, Section::kImprovements, v1::VERDICT_FASTER),
                   several.empty() ? "" : " on several")};
  for (const auto& [count, what] :
       {std::pair(report.BenchmarksIn(Section::kMixed), " mixed"),
        {report.BenchmarksIn(Section::kOnePlatform), " changed on one only"},
        {report.BenchmarksIn(Section::kNoisy), " noisy or inconclusive"},
        {report.counts.same, " the same"},
        {report.counts.not_compared, " not compared"}}) {
    if (count > 0) parts.push_back(absl::StrCat(count, what));
  }
  return absl::StrCat(output::CountText(report.counts.benchmarks, "benchmark"), " on ",
                      output::CountText(report.matrix->platforms_size(), "platform"), ": ",
                      JoinWithAnd(std::move(parts)), ".");
}

std::string MeanLine(const Report& report) {
  std::multimap<double, uint32_t> platforms;
  for (uint32_t at = 0; at < report.totals.size(); ++at) {
    if (const std::optional<double> mean = report.totals[at].mean().value())
      platforms.emplace(*mean, at);
  }
  if (platforms.empty()) return "";
  const auto on = [&](uint32_t at) {
    return MeanText(report.totals[at].mean()) + " on " + PlatformText(report, at);
  };
  std::string line = absl::StrCat(ElideEnd(MeanLegend(*report.matrix), kLongestLine), " It is ",
                                  MeanText(report.overall.mean()));
  if (platforms.size() > 1) {
    const uint32_t lowest = platforms.begin()->second;
    const uint32_t highest = platforms.rbegin()->second;
    absl::StrAppend(&line, " overall, from ", on(lowest), " to ", on(highest));
  }
  return line + ".";
}

std::string SelectionLine(const v1::MatrixOptions& options) {
  std::vector<std::string> parts;
  if (!options.filters().empty())
    parts.push_back("benchmarks " + absl::StrJoin(options.filters(), " "));
  if (!options.metrics().empty())
    parts.push_back("metrics " + absl::StrJoin(options.metrics(), " "));
  if (!options.selector().empty()) parts.push_back("machines " + options.selector());
  return parts.empty() ? "" : ElideEnd("Limited to " + JoinWithAnd(std::move(parts)), kLongestLine);
}

std::string MissingLine(const Report& report) {
  if (report.missing.empty()) return "";
  std::vector<std::string> names;
  names.reserve(report.missing.size());
  for (const MissingPlatform& one : report.missing)
    names.push_back(PlatformText(report, one.platform));
  const std::string& reason = report.missing.front().reason;
  const bool shared =
      std::ranges::count(report.missing, reason, &MissingPlatform::reason) == std::ssize(names);
  return absl::StrCat("Nothing was compared on ", NameListText(names),
                      shared ? ": " + ElideEnd(reason, kLongestRemark) : "", ".");
}

// "Removed on some or all platforms (3): a, b, c."
std::string UncomparedLine(const Report& report, v1::Status status) {
  std::vector<std::string> names;
  for (const UncomparedCells& uncompared_cells : report.uncompared) {
    if (uncompared_cells.status == status)
      names.push_back(analyzer::TitleOf(uncompared_cells.row->subject()));
  }
  if (names.empty()) return "";
  return absl::StrCat(model::Capitalised(model::EnumText(status)),
                      report.matrix->platforms_size() > 1 ? " on one platform or more" : "", ": ",
                      NameListText(names), ".");
}

void WriteLines(std::vector<std::string> lines, output::Page& page) {
  std::erase(lines, "");
  page.List(lines);
}

std::vector<output::Text> GroupRow(const Report& report, const Group& group) {
  const v1::Verdict verdict = group.members.front().verdict();
  std::vector<output::Text> row = {
      {std::to_string(group.number)},       {BenchmarkListText(group.members)},
      ResultSummary(report, group.members), {ChangeText(group.members, verdict)},
      {RangeText(group.members, verdict)},  {WhereText(report, group.members)}};
  if (group.alerts.empty()) {
    constexpr size_t kAlertColumns = 4;
    row.resize(row.size() + kAlertColumns);
    return row;
  }
  const LinkedAlert& linked = report.alerts[group.alerts.front()];
  output::Text alert = AlertText(linked);
  if (group.alerts.size() > 1)
    absl::StrAppend(&alert.text, ", and ", group.alerts.size() - 1, " more");
  row.insert(row.end(), {alert,
                         IssueText(linked),
                         CulpritText(linked),
                         {ElideEnd(model::LastNote(linked.alert), kLongestRemark)}});
  return row;
}

void WriteTopGroups(const Report& report, Section section, size_t most, output::Page& page) {
  const std::vector<Group>& groups = report.GroupsOf(section);
  if (groups.empty()) {
    page.Heading(HeadingOf(section));
    page.Paragraph(report.has_one_platform()
                       ? "None."
                       : "None on more than one platform, apart from any mixed results.");
    return;
  }
  page.Heading(absl::StrCat(
      HeadingOf(section), ", the ", report.has_one_platform() ? "largest" : "broadest", " first",
      groups.size() > most ? absl::StrCat(" (", most, " of ", groups.size(), " groups)") : ""));
  output::TextTable table{.columns = {{"Group", Align::kRight},
                                      {"Benchmarks"},
                                      {"Result"},
                                      {"Change", Align::kRight},
                                      {"Ratios", Align::kRight},
                                      {"Where"},
                                      {"Alert"},
                                      {"Issue"},
                                      {"Culprit"},
                                      {"Note"}}};
  for (const Group& group : std::span(groups).first(std::min(most, groups.size())))
    table.rows.push_back(GroupRow(report, group));
  page.Table(table);
}

// Names the worst single result, which a broad ranking would otherwise hide.
std::string SectionSummaryLine(const Report& report, Section section) {
  size_t count = 0;
  const Entry* worst = nullptr;
  const PlatformChange* lowest = nullptr;
  for (const Group& group : report.GroupsOf(section)) {
    count += group.members.size();
    for (const Entry& member : group.members) {
      for (const PlatformChange& change : member.changes) {
        if (change.verdict != v1::VERDICT_SLOWER ||
            (lowest != nullptr && lowest->log_ratio <= change.log_ratio))
          continue;
        worst = &member;
        lowest = &change;
      }
    }
  }
  if (count == 0) return "";
  const std::string line = absl::StrCat(
      HeadingOf(section),
      section == Section::kMixed ? ", worse on some platforms and better on as many or more" : "",
      ": ", count, ".");
  if (worst == nullptr)
    return line + (section == Section::kNoisy ? " None looks worse." : " None is worse.");
  const Entry alone{.row = worst->row, .changes = {*lowest}, .worse = 1};
  return absl::StrCat(
      line, section == Section::kNoisy ? " The furthest off is " : " The worst is ",
      BenchmarkListText({&alone, 1}), ", ", ChangeText({&alone, 1}, v1::VERDICT_SLOWER),
      report.has_one_platform() ? "" : " on " + PlatformText(report, lowest->cell->platform()),
      ".");
}

void WriteAlsoToKnow(const Report& report, output::Page& page) {
  std::vector<std::string> lines = {SectionSummaryLine(report, Section::kMixed),
                                    SectionSummaryLine(report, Section::kOnePlatform),
                                    SectionSummaryLine(report, Section::kNoisy),
                                    UncomparedLine(report, v1::STATUS_SKIPPED),
                                    UncomparedLine(report, v1::STATUS_REMOVED),
                                    UncomparedLine(report, v1::STATUS_ADDED)};
  for (const std::string& note :
       std::span(report.notes).first(std::min(kMostNotesShown, report.notes.size())))
    lines.push_back(ElideEnd(note, kLongestLine));
  if (report.notes.size() > kMostNotesShown)
    lines.push_back(
        absl::StrCat("The end of the report has ",
                     output::CountText(report.notes.size() - kMostNotesShown, "more note"), "."));
  if (std::ranges::all_of(lines, &std::string::empty)) return;
  page.Heading("Also to know");
  WriteLines(std::move(lines), page);
}

}  // namespace

void WriteFirstPage(const Report& report, output::Page& page) {
  const v1::Matrix& matrix = *report.matrix;
  page.Title(TitleOf(report));
  WriteLines({"Base: " + report.sides[kBase].description + ".",
              "Diff: " + report.sides[kDiff].description + ".", SelectionLine(matrix.options()),
              CountsLine(report), MeanLine(report), MissingLine(report),
              UncomparedLine(report, v1::STATUS_FAILED),
              RatioLegend(matrix) + " Change is the value's median change."},
             page);
  page.Table(OverviewTable(report));
  WriteTopGroups(report, Section::kLosses, kMostLossesShown, page);
  WriteTopGroups(report, Section::kImprovements, kMostImprovementsShown, page);
  WriteAlsoToKnow(report, page);
}

bool HasAllNotes(const Report& report) {
  return report.notes.size() <= kMostNotesShown &&
         std::ranges::all_of(report.notes,
                             [](const std::string& note) { return note.size() <= kLongestLine; });
}

}  // namespace perflab::analyzer::release
