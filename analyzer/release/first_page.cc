#include "analyzer/release/first_page.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/release/affected_platforms.h"
#include "analyzer/release/phrases.h"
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
constexpr size_t kLongestFact = 48;
constexpr size_t kLongestRemark = 100;
constexpr size_t kLongestLine = 240;

// "slower", "larger", or "slower or larger", as a section's benchmarks went.
std::string WayOfSection(const Report& report, Section section, v1::Verdict way) {
  std::vector<Entry> leading;
  for (const Group& group : report.GroupsOf(section)) {
    for (const Entry& member : group.members)
      leading.push_back({.row = member.row, .worse = member.worse, .better = member.better});
  }
  if (!leading.empty()) return WayText(leading, way);
  const auto& rows = report.matrix->rows();
  const bool only_sizes = std::ranges::all_of(rows, results::IsSize, &v1::Row::subject);
  return only_sizes ? results::VerdictTextFor(rows[0].subject(), way) : results::EnumText(way);
}

std::string CountsLine(const Report& report) {
  const std::string several = report.has_one_platform() ? "" : " on several platforms";
  std::vector<std::string> parts = {
      absl::StrCat(report.BenchmarksIn(Section::kLosses), " ",
                   WayOfSection(report, Section::kLosses, v1::VERDICT_SLOWER), several),
      absl::StrCat(report.BenchmarksIn(Section::kImprovements), " ",
                   WayOfSection(report, Section::kImprovements, v1::VERDICT_FASTER),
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
  return absl::StrCat(
      Clipped(MeanLegend(*report.matrix), kLongestLine), " It is ", MeanText(report.overall.mean()),
      platforms.size() == 1 ? ""
                            : absl::StrCat(" overall, from ", on(platforms.begin()->second), " to ",
                                           on(platforms.rbegin()->second)),
      ".");
}

std::string SelectionLine(const v1::MatrixOptions& options) {
  std::vector<std::string> parts;
  if (!options.filters().empty())
    parts.push_back("benchmarks " + absl::StrJoin(options.filters(), " "));
  if (!options.metrics().empty())
    parts.push_back("metrics " + absl::StrJoin(options.metrics(), " "));
  if (!options.selector().empty()) parts.push_back("machines " + options.selector());
  return parts.empty() ? "" : Clipped("Limited to " + JoinWithAnd(std::move(parts)), kLongestLine);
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
  return absl::StrCat("Nothing was compared on ", Listed(names),
                      shared ? ": " + Clipped(reason, kLongestRemark) : "", ".");
}

// "Removed on some or all platforms (3): a, b, c."
std::string GapsLine(const Report& report, v1::Status status) {
  std::vector<std::string> names;
  for (const Gap& gap : report.gaps) {
    if (gap.status == status) names.push_back(analyzer::TitleOf(gap.row->subject()));
  }
  if (names.empty()) return "";
  return absl::StrCat(results::Capitalised(results::EnumText(status)),
                      report.matrix->platforms_size() > 1 ? " on one platform or more" : "", ": ",
                      Listed(names), ".");
}

void WriteLines(std::vector<std::string> lines, output::Page& page) {
  std::erase(lines, "");
  page.List(lines);
}

// Platforms of one system and architecture.
struct Kind {
  Totals totals;
  size_t platforms = 0;
  std::set<double> means;
};

output::TextTable TableOfKinds(const Report& report) {
  const v1::Matrix& matrix = *report.matrix;
  const auto kind_name = [](const v1::Platform& platform) {
    const std::string name = SystemAndArchitecture(platform);
    return name.empty() ? "Unknown system" : Clipped(name, kLongestFact);
  };
  std::map<std::string, size_t> sizes;
  for (const v1::Platform& platform : matrix.platforms()) ++sizes[kind_name(platform)];
  std::vector<std::pair<std::string, size_t>> largest(sizes.begin(), sizes.end());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& one) { return one.second; });
  const size_t named = largest.size() <= kMostPlatformRows ? largest.size() : kMostPlatformRows - 1;
  largest.resize(named);

  std::vector<Kind> kinds(named + 1, Kind{Totals(matrix)});
  std::vector<Kind*> by_platform;
  by_platform.reserve(report.totals.size());
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    const auto found = std::ranges::find(largest, kind_name(matrix.platforms(at)),
                                         [](const auto& one) { return one.first; });
    Kind& kind = *by_platform.emplace_back(&kinds[found - largest.begin()]);
    ++kind.platforms;
    if (const auto mean = report.totals[at].mean().value()) kind.means.insert(*mean);
  }
  for (const v1::Row& row : matrix.rows()) {
    if (!row.main()) continue;
    for (const v1::Cell& cell : row.cells()) by_platform[cell.platform()]->totals.Add(row, cell);
  }
  output::TextTable table{
      .columns = Totals::Columns(
          {{"System"}, {"Platforms", Align::kRight}, {"Geomean by Platform", Align::kRight}})};
  for (size_t at = 0; at < kinds.size() && kinds[at].platforms > 0; ++at) {
    const std::set<double>& means = kinds[at].means;
    table.rows.push_back(kinds[at].totals.Cells(
        {{at < named ? largest[at].first : "Others"},
         {std::to_string(kinds[at].platforms)},
         {means.size() > 1 ? absl::StrFormat("%.3f-%.3f", *means.begin(), *means.rbegin()) : ""}}));
  }
  return table;
}

std::vector<output::Text> GroupRow(const Report& report, const Group& group) {
  const v1::Verdict way = group.members.front().way();
  std::vector<output::Text> row = {
      {std::to_string(group.number)},  {NamesOf(group.members)},
      ResultOf(report, group.members), {ChangeText(group.members, way)},
      {RangeText(group.members, way)}, {WhereText(report, group.members)}};
  if (group.alerts.empty()) {
    row.resize(row.size() + 4);
    return row;
  }
  const LinkedAlert& linked = report.alerts[group.alerts.front()];
  output::Text alert = AlertText(linked);
  if (group.alerts.size() > 1)
    absl::StrAppend(&alert.text, ", and ", group.alerts.size() - 1, " more");
  row.insert(row.end(), {alert,
                         IssueText(linked),
                         CulpritText(linked),
                         {Clipped(results::LastNote(linked.alert), kLongestRemark)}});
  return row;
}

void WriteLeadingGroups(const Report& report, Section section, size_t most, output::Page& page) {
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
std::string ApartLine(const Report& report, Section section) {
  size_t count = 0;
  const Entry* worst = nullptr;
  const Shift* lowest = nullptr;
  for (const Group& group : report.GroupsOf(section)) {
    count += group.members.size();
    for (const Entry& member : group.members) {
      for (const Shift& shift : member.shifts) {
        if (shift.way != v1::VERDICT_SLOWER ||
            (lowest != nullptr && lowest->amount <= shift.amount))
          continue;
        worst = &member;
        lowest = &shift;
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
  const Entry alone{.row = worst->row, .shifts = {*lowest}, .worse = 1};
  return absl::StrCat(
      line, section == Section::kNoisy ? " The furthest off is " : " The worst is ",
      NamesOf({&alone, 1}), ", ", ChangeText({&alone, 1}, v1::VERDICT_SLOWER),
      report.has_one_platform() ? "" : " on " + PlatformText(report, lowest->cell->platform()),
      ".");
}

void WriteWhatIsApart(const Report& report, output::Page& page) {
  std::vector<std::string> lines = {
      ApartLine(report, Section::kMixed),   ApartLine(report, Section::kOnePlatform),
      ApartLine(report, Section::kNoisy),   GapsLine(report, v1::STATUS_SKIPPED),
      GapsLine(report, v1::STATUS_REMOVED), GapsLine(report, v1::STATUS_ADDED)};
  for (const std::string& note :
       std::span(report.notes).first(std::min(kMostNotesShown, report.notes.size())))
    lines.push_back(Clipped(note, kLongestLine));
  if (report.notes.size() > kMostNotesShown)
    lines.push_back(absl::StrCat("The end of the report has ",
                                 output::CountText(report.notes.size() - kMostNotesShown, "more note"),
                                 "."));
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
              GapsLine(report, v1::STATUS_FAILED),
              RatioLegend(matrix) + " Change is the value's median change."},
             page);
  output::TextTable table = report.totals.size() <= kMostPlatformRows
                                ? PlatformTable(report, kMostPlatformRows)
                                : TableOfKinds(report);
  if (table.rows.size() > 1) {
    std::vector<output::Text> leading(table.columns.size() - Totals::Columns({}).size());
    leading.front().text = "All";
    table.rows.push_back(report.overall.Cells(std::move(leading)));
  }
  page.Table(table);
  WriteLeadingGroups(report, Section::kLosses, kMostLossesShown, page);
  WriteLeadingGroups(report, Section::kImprovements, kMostImprovementsShown, page);
  WriteWhatIsApart(report, page);
}

bool HasAllNotes(const Report& report) {
  return report.notes.size() <= kMostNotesShown &&
         std::ranges::all_of(report.notes,
                             [](const std::string& note) { return note.size() <= kLongestLine; });
}

output::TextTable PlatformTable(const Report& report, size_t most) {
  output::TextTable table{.columns = Totals::Columns(
                              {{"Platform"}, {"Operating System"}, {"Bit"}, {"Processor Name"}})};
  for (uint32_t at = 0; at < std::min(most, report.totals.size()); ++at) {
    const v1::Facts& facts = report.matrix->platforms(static_cast<int>(at)).facts();
    table.rows.push_back(
        report.totals[at].Cells({{PlatformText(report, at)},
                                 {Clipped(results::OsTextOf(facts), kLongestFact)},
                                 {Clipped(results::Capitalised(facts.arch()), kLongestFact)},
                                 {Clipped(facts.processor(), kLongestFact)}}));
  }
  return table;
}

}  // namespace perflab::analyzer::release
