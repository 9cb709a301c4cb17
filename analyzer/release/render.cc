#include "analyzer/release/render.h"

#include <set>
#include <sstream>

#include "analyzer/release/details.h"
#include "analyzer/release/first_page.h"
#include "analyzer/release/phrases.h"
#include "analyzer/report/alert_report.h"
#include "analyzer/report/cell_records.h"
#include "model/alert_lifecycle.h"

namespace perflab::analyzer::release {
namespace {

// No more than these fit an issue, however short they are.
constexpr size_t kMostMarkdownRows = 2000;

std::vector<output::Field> GroupFields(const Report& report, const std::string& section,
                                       const Group* group) {
  std::vector<output::Field> fields = {
      {report.sides[kBase].description}, {report.sides[kDiff].description}, {section}};
  if (group == nullptr) return fields;
  fields.insert(fields.end(), {{static_cast<uint64_t>(group->number)},
                               {BenchmarkListText(group->members)},
                               {WhereText(report, group->members)}});
  return fields;
}

void AddAlertFields(const LinkedAlert& linked, std::vector<output::Field>& fields) {
  const v1::Alert& alert = linked.alert;
  fields.insert(fields.end(), {{alert.id()},
                               {linked.link},
                               {IssueText(linked).link},
                               {alert.culprit()},
                               {model::LastNote(alert)}});
}

}  // namespace

std::string RenderText(const Report& report, const TableOptions& options, output::Style style) {
  const auto render = [&](size_t most_rows) {
    std::ostringstream text;
    output::Page page(text, style);
    WriteFirstPage(report, page);
    WriteDetails(report, options, most_rows, page);
    return std::move(text).str();
  };
  if (style != output::Style::kMarkdown) return render(SIZE_MAX);
  // The most rows that fit, by bisection.
  std::string fitting = render(0);
  for (size_t low = 0, high = kMostMarkdownRows; low < high;) {
    const size_t middle = (low + high + 1) / 2;
    if (std::string text = render(middle); text.size() <= kLargestIssueBody) {
      fitting = std::move(text);
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  if (fitting.size() <= kLargestIssueBody) return fitting;
  // Only names that are nearly all markup, and so grow when escaped, come to this.
  fitting.resize(fitting.rfind('\n', kLargestIssueBody));
  return fitting +
         "\n\nLeft out to fit a GitHub issue: the rest. The same command with --format html has "
         "it.\n";
}

void WriteRecords(const Report& report, output::Destination destination) {
  constexpr std::array kKeys = {"losses", "mixed", "one_platform", "improvements", "noisy"};
  RecordWriter writer(/*moments=*/false, destination,
                      {"base_description", "diff_description", "section", "group", "group_name",
                       "group_scope", "alert", "alert_url", "issue", "culprit", "note"});
  std::set<const v1::Row*> written;
  for (const Section section : kSections) {
    for (const Group& group : report.GroupsOf(section)) {
      const std::vector<output::Field> group_fields =
          GroupFields(report, kKeys.at(static_cast<size_t>(section)), &group);
      for (const Entry& member : group.members) {
        std::vector<output::Field> fields = group_fields;
        if (!member.alerts.empty()) AddAlertFields(report.alerts[member.alerts.front()], fields);
        writer.Add(*report.matrix, *member.row, fields);
        written.insert(member.row);
      }
    }
  }
  for (const v1::Row& row : report.matrix->rows()) {
    if (!written.contains(&row)) writer.Add(*report.matrix, row, GroupFields(report, "", nullptr));
  }
  writer.Finish();
}

}  // namespace perflab::analyzer::release
