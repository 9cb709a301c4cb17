#include "analyzer/release/platform_tables.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_format.h"
#include "analyzer/release/affected_platforms.h"
#include "analyzer/release/phrases.h"
#include "model/display_text.h"

namespace perflab::analyzer::release {
namespace {

constexpr size_t kLongestFact = 48;

// Platforms of one system and architecture.
struct PlatformKind {
  std::string name;
  Totals totals;
  size_t platforms = 0;
  std::set<double> means;
};

std::string KindNameOf(const v1::Platform& platform) {
  const std::string name = SystemAndArchitecture(platform);
  return name.empty() ? "Unknown system" : ElideEnd(name, kLongestFact);
}

// The commonest first. If they do not all fit the table, a row is left free for the others.
std::vector<std::string> KindNamesShown(const v1::Matrix& matrix) {
  std::map<std::string, size_t> counts;
  for (const v1::Platform& platform : matrix.platforms()) ++counts[KindNameOf(platform)];
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return counts.at(name); });
  if (names.size() > kMostPlatformRows) names.resize(kMostPlatformRows - 1);
  return names;
}

output::TextTable TableOfKinds(const Report& report) {
  const v1::Matrix& matrix = *report.matrix;
  const std::vector<std::string> names = KindNamesShown(matrix);
  std::vector<PlatformKind> kinds(names.size() + 1, PlatformKind{"Others", Totals(matrix)});
  for (size_t at = 0; at < names.size(); ++at) kinds[at].name = names[at];
  std::vector<PlatformKind*> by_platform;
  by_platform.reserve(report.totals.size());
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    const auto found = std::ranges::find(names, KindNameOf(matrix.platforms(at)));
    PlatformKind& kind = kinds[found - names.begin()];
    by_platform.push_back(&kind);
    ++kind.platforms;
    if (const auto mean = report.totals[at].mean().value()) kind.means.insert(*mean);
  }
  for (const v1::Row& row : matrix.rows()) {
    if (!row.main()) continue;
    for (const v1::Cell& cell : row.cells()) by_platform[cell.platform()]->totals.Add(row, cell);
  }
  constexpr output::Align kRight = output::Align::kRight;
  output::TextTable table{
      .columns =
          Totals::Columns({{"System"}, {"Platforms", kRight}, {"Geomean by Platform", kRight}})};
  for (const PlatformKind& kind : kinds) {
    if (kind.platforms == 0) break;
    const std::set<double>& means = kind.means;
    const std::string range =
        means.size() > 1 ? absl::StrFormat("%.3f-%.3f", *means.begin(), *means.rbegin()) : "";
    table.rows.push_back(
        kind.totals.Cells({{kind.name}, {std::to_string(kind.platforms)}, {range}}));
  }
  return table;
}

}  // namespace

output::TextTable OverviewTable(const Report& report) {
  output::TextTable table = report.totals.size() <= kMostPlatformRows
                                ? PlatformTable(report, kMostPlatformRows)
                                : TableOfKinds(report);
  if (table.rows.size() > 1) {
    std::vector<output::Text> leading(table.columns.size() - Totals::Columns({}).size());
    leading.front().text = "All";
    table.rows.push_back(report.overall.Cells(std::move(leading)));
  }
  return table;
}

output::TextTable PlatformTable(const Report& report, size_t most) {
  output::TextTable table{.columns = Totals::Columns(
                              {{"Platform"}, {"Operating System"}, {"Bit"}, {"Processor Name"}})};
  for (uint32_t at = 0; at < std::min(most, report.totals.size()); ++at) {
    const v1::Facts& facts = report.matrix->platforms(static_cast<int>(at)).facts();
    table.rows.push_back(
        report.totals[at].Cells({{PlatformText(report, at)},
                                 {ElideEnd(model::OsTextOf(facts), kLongestFact)},
                                 {ElideEnd(model::Capitalised(facts.arch()), kLongestFact)},
                                 {ElideEnd(facts.processor(), kLongestFact)}}));
  }
  return table;
}

}  // namespace perflab::analyzer::release
