#include "analyzer/release/details.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "analyzer/release/first_page.h"
#include "analyzer/release/phrases.h"
#include "analyzer/release/platform_tables.h"
#include "analyzer/report/cell_text.h"
#include "common/output/quantity.h"
#include "model/alert_lifecycle.h"
#include "model/display_text.h"

namespace perflab::analyzer::release {
namespace {

using output::Align;
using output::Text;

// With more, a benchmark's row says where it changed instead.
constexpr int kMostPlatformColumns = 8;
constexpr size_t kLongestBenchmark = 80;
constexpr size_t kLongestCause = 300;

// "▼ 0.79", with the signs of the web view.
Text MarkedRatio(const v1::Subject& subject, const v1::Cell& cell) {
  Text text = ResultText(subject, cell);
  if (cell.status() != v1::STATUS_OK || !cell.has_ratio()) return text;
  const char* sign = cell.inconclusive() ? "? " : "";
  if (cell.verdict() == v1::VERDICT_SLOWER) sign = "▼ ";
  if (cell.verdict() == v1::VERDICT_FASTER) sign = "▲ ";
  if (cell.verdict() == v1::VERDICT_NOISE) sign = "~ ";
  return {sign + output::RatioText(cell.ratio()), text.tone};
}

// Why a cell of it has no verdict, if one says.
std::string WhyInconclusive(const Entry& entry) {
  const auto explained = std::ranges::find_if(entry.changes, [](const PlatformChange& change) {
    return change.cell->inconclusive() && !change.cell->message().empty();
  });
  return explained == entry.changes.end() ? ""
                                          : ElideEnd(explained->cell->message(), kLongestCause);
}

// Deals out `rows`, which are no more than the groups have members. Every group shows its first
// benchmarks before any shows more.
std::vector<size_t> RowsForEachGroup(const std::vector<Group>& groups, size_t rows) {
  std::vector<size_t> shown(groups.size());
  std::vector<size_t> unfinished(groups.size());
  std::iota(unfinished.begin(), unfinished.end(), size_t{0});
  while (rows > 0) {
    for (const size_t at : unfinished) {
      if (rows == 0) break;
      ++shown[at];
      --rows;
    }
    std::erase_if(unfinished, [&](size_t at) { return shown[at] == groups[at].members.size(); });
  }
  return shown;
}

class DetailsWriter {
 public:
  DetailsWriter(const Report& report, const TableOptions& options, size_t most_rows,
                output::Page& page)
      : report_(report),
        matrix_(*report.matrix),
        options_(options),
        most_rows_(most_rows),
        page_(page) {}

  void Write() {
    page_.Title("Details");
    WriteAlerts();
    if (HasPlatformColumns())
      page_.Paragraph(
          "Each platform has its ratio. ▼ is worse, ▲ is better, ? is inconclusive, and ~ is under "
          "the noise floor.");
    for (const Section section : kSections) {
      const bool losses = section == Section::kLosses;
      const size_t doubled = most_rows_ > SIZE_MAX / 2 ? SIZE_MAX : 2 * most_rows_;
      WriteSection(section, losses ? doubled : most_rows_);
      if (losses && !HasPlatformColumns() && !report_.has_one_platform()) WriteLossesByPlatform();
    }
    WriteUncompared();
    if (report_.totals.size() > kMostPlatformRows)
      WriteTable("Platforms", PlatformTable(report_, most_rows_), report_.totals.size());
    WriteNotes();
  }

 private:
  bool HasPlatformColumns() const {
    return !report_.has_one_platform() && matrix_.platforms_size() <= kMostPlatformColumns;
  }

  std::string NameOf(const v1::Row& row) const {
    const std::string title = analyzer::TitleOf(row.subject());
    return options_.full_names ? title : ElideMiddle(title, kLongestBenchmark);
  }

  Text ValueOf(const v1::Row& row, bool present, double value) const {
    return {present && !options_.ratio_only ? output::QuantityText(value, row.subject().unit())
                                            : ""};
  }

  void WriteOmissionNote(size_t shown, size_t all) {
    if (shown == all) return;
    page_.Paragraph(absl::StrCat("Left out to fit a GitHub issue: ", all - shown, " of ", all,
                                 ". The same command with --format html has them all."));
  }

  void WriteTable(const std::string& heading, const output::TextTable& table, size_t all) {
    if (all == 0) return;
    page_.Heading(heading);
    if (!table.rows.empty()) page_.Table(table);
    WriteOmissionNote(table.rows.size(), all);
  }

  void WriteAlerts() {
    std::vector<std::vector<std::string>> groups(report_.alerts.size());
    std::vector<size_t> used;
    for (const Section section : kSections) {
      for (const Group& group : report_.GroupsOf(section)) {
        for (const size_t alert : group.alerts) {
          if (groups[alert].empty()) used.push_back(alert);
          groups[alert].push_back(std::to_string(group.number));
        }
      }
    }
    output::TextTable table{
        .columns = {
            {"Groups"}, {"Alert"}, {"Issue"}, {"Culprit"}, {"Assignee"}, {"Note"}, {"Links"}}};
    // A terminal cannot hide an address behind its text.
    const bool spell_out =
        page_.style() == output::Style::kPlain || page_.style() == output::Style::kColoured;
    for (const size_t at : std::span(used).first(std::min(most_rows_, used.size()))) {
      const LinkedAlert& linked = report_.alerts[at];
      table.rows.push_back({{NameListText(groups[at])},
                            AlertText(linked),
                            IssueText(linked),
                            CulpritText(linked),
                            {linked.alert.assignee()},
                            {model::LastNote(linked.alert)},
                            {spell_out ? std::string(absl::StripAsciiWhitespace(
                                             linked.link + " " + IssueText(linked).link))
                                       : ""}});
    }
    WriteTable("Alerts", table, used.size());
  }

  std::vector<output::TextColumn> EntryColumns() const {
    std::vector<output::TextColumn> columns = {{"Group", Align::kRight}, {"Benchmark"}};
    if (HasPlatformColumns()) {
      for (int at = 0; at < matrix_.platforms_size(); ++at)
        columns.push_back({PlatformText(report_, at), Align::kRight, true});
      return columns;
    }
    columns.insert(columns.end(), {{"Result"}, {"Change", Align::kRight}});
    if (report_.has_one_platform()) {
      for (const char* title : {"Ratio", "95% Interval", "Base", "Diff"})
        columns.push_back({title, Align::kRight});
      columns.push_back({"Modality"});
    } else {
      columns.insert(columns.end(), {{"Ratios", Align::kRight}, {"Where"}});
    }
    return columns;
  }

  std::vector<Text> EntryRow(const Group& group, const Entry& entry) const {
    const v1::Row& row = *entry.row;
    std::vector<Text> texts = {{std::to_string(group.number)}, {NameOf(row)}};
    if (HasPlatformColumns()) {
      const size_t first = texts.size();
      texts.resize(first + matrix_.platforms_size());
      for (const v1::Cell& cell : row.cells())
        texts[first + cell.platform()] = MarkedRatio(row.subject(), cell);
      return texts;
    }
    const Entries alone(&entry, 1);
    texts.insert(texts.end(),
                 {ResultSummary(report_, alone), {ChangeText(alone, entry.verdict())}});
    if (report_.has_one_platform()) {
      const v1::Cell& cell = *entry.changes.front().cell;
      texts.insert(texts.end(), {{cell.has_ratio() ? output::RatioText(cell.ratio()) : "-"},
                                 {IntervalText(cell)},
                                 ValueOf(row, cell.has_base(), cell.base()),
                                 ValueOf(row, cell.has_diff(), cell.diff()),
                                 {ModalityText(cell)}});
    } else {
      texts.insert(texts.end(), {{RangeText(alone, entry.verdict())}, {WhereText(report_, alone)}});
    }
    return texts;
  }

  void WriteSection(Section section, size_t most_rows) {
    const std::vector<Group>& groups = report_.GroupsOf(section);
    size_t all = 0;
    for (const Group& group : groups) all += group.members.size();
    const std::vector<size_t> shown = RowsForEachGroup(groups, std::min(most_rows, all));
    output::TextTable table{.columns = EntryColumns()};
    table.columns.push_back({"Cause"});
    for (size_t at = 0; at < groups.size(); ++at) {
      for (const Entry& member : std::span(groups[at].members).first(shown[at])) {
        table.rows.push_back(EntryRow(groups[at], member));
        table.rows.back().push_back({WhyInconclusive(member)});
      }
    }
    WriteTable(HeadingOf(section), table, all);
  }

  // The first benchmark of each of the first page's losses, as far as the rows go.
  void WriteLossesByPlatform() {
    const std::vector<Group>& groups = report_.GroupsOf(Section::kLosses);
    const size_t count =
        std::min({groups.size(), kMostLossesShown, most_rows_ / matrix_.platforms_size()});
    for (const Group& group : std::span(groups).first(count)) {
      const v1::Row& row = *group.members.front().row;
      output::TextTable table{.columns = {{"Result"},
                                          {"Ratio", Align::kRight},
                                          {"Base", Align::kRight},
                                          {"Diff", Align::kRight},
                                          {"Operating System"},
                                          {"Bit"},
                                          {"Processor Name"},
                                          {"Platform"}}};
      for (const v1::Cell& cell : row.cells()) {
        const v1::Facts& facts = matrix_.platforms(static_cast<int>(cell.platform())).facts();
        table.rows.push_back({ResultText(row.subject(), cell),
                              {cell.has_ratio() ? output::RatioText(cell.ratio()) : "-"},
                              ValueOf(row, cell.has_base(), cell.base()),
                              ValueOf(row, cell.has_diff(), cell.diff()),
                              {model::OsTextOf(facts)},
                              {model::Capitalised(facts.arch())},
                              {facts.processor()},
                              {PlatformText(report_, cell.platform())}});
      }
      page_.Heading(absl::StrCat("Group ", group.number, " by platform: ", NameOf(row)));
      page_.Table(table);
    }
  }

  void WriteUncompared() {
    output::TextTable table{.columns = {{"Status"}, {"Benchmark"}, {"Where"}, {"Cause"}}};
    for (const MissingPlatform& missing : report_.missing) {
      if (table.rows.size() == most_rows_) break;
      table.rows.push_back({{"Missing"},
                            {"all"},
                            {PlatformText(report_, missing.platform)},
                            {ElideEnd(missing.reason, kLongestCause)}});
    }
    for (const UncomparedCells& uncompared_cells : report_.uncompared) {
      if (table.rows.size() == most_rows_) break;
      table.rows.push_back({{model::Capitalised(model::EnumText(uncompared_cells.status)),
                             uncompared_cells.status == v1::STATUS_FAILED ? output::Tone::kBad
                                                                          : output::Tone::kNeutral},
                            {NameOf(*uncompared_cells.row)},
                            {WhereText(report_, uncompared_cells)},
                            {ElideEnd(uncompared_cells.cells.front()->message(), kLongestCause)}});
    }
    WriteTable("Not compared", table, report_.missing.size() + report_.uncompared.size());
  }

  void WriteNotes() {
    if (HasAllNotes(report_)) return;
    const auto shown = std::span(report_.notes).first(std::min(most_rows_, report_.notes.size()));
    page_.Heading("Notes");
    page_.List({shown.begin(), shown.end()});
    WriteOmissionNote(shown.size(), report_.notes.size());
  }

  const Report& report_;
  const v1::Matrix& matrix_;
  const TableOptions& options_;
  const size_t most_rows_;
  output::Page& page_;
};

}  // namespace

void WriteDetails(const Report& report, const TableOptions& options, size_t most_rows,
                  output::Page& page) {
  const bool no_groups = std::ranges::all_of(report.groups, &std::vector<Group>::empty);
  if (no_groups && report.uncompared.empty() && report.missing.empty() && HasAllNotes(report) &&
      report.totals.size() <= kMostPlatformRows)
    return;
  DetailsWriter(report, options, most_rows, page).Write();
}

}  // namespace perflab::analyzer::release
