#include "analyzer/report/alert_body.h"

#include <algorithm>
#include <map>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analyzer/alerts/alert_scope.h"
#include "analyzer/alerts/change_scan.h"
#include "analyzer/report/alert_commands.h"
#include "analyzer/report/alert_series.h"
#include "analyzer/report/alert_suspects.h"
#include "analyzer/report/benchmark_names.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/evidence_report.h"
#include "analyzer/report/investigation_report.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kRowsForEachDetail = 64;
constexpr size_t kMostPlatformColumns = 40;

// The change that the investigation found for this alert, or null.
const v1::Change* CulpritChangeOf(const AlertContext& context) {
  const auto& changes = context.investigation.conclusion().changes();
  const auto number = static_cast<int>(context.alert.change());
  return number > 0 && number <= changes.size() ? &changes[number - 1] : nullptr;
}

std::string ConfirmationText(const AlertContext& context) {
  const std::string& summary = context.investigation.conclusion().summary();
  if (context.alert.confirmation() != v1::CONFIRMATION_IMPOSSIBLE)
    return model::EnumText(context.alert.confirmation()) + (summary.empty() ? "" : ": " + summary);
  return "none, so this rests on the series: " +
         (context.alert.investigation() == 0 ? "imported results cannot be run again" : summary);
}

std::string WebLink(const AlertContext& context, const std::string& path) {
  return context.web.url.empty() ? "" : context.web.url + path;
}

void WriteHistoryLink(const AlertContext& context, const v1::Movement& movement,
                      output::Page& page) {
  if (context.web.url.empty()) return;
  const std::string query =
      absl::StrCat("?project=", text::EscapeUrl(context.alert.project()),
                   "&branch=", text::EscapeUrl(context.alert.branch()),
                   "&benchmark=", text::EscapeUrl(movement.subject().benchmark()),
                   "&metric=", text::EscapeUrl(movement.subject().metric()));
  page.Link({.text = "The history of " + TitleOf(movement.subject()),
             .link = WebLink(context, "history" + query)},
            context.web.open ? WebLink(context, "history.svg" + query) : "");
}

AlertSeries SeriesFor(const AlertContext& context, const v1::Movement& movement) {
  return {context.results, MeasuredRange(context.results.timeline(), context.finding()), movement};
}

void WriteRunInformation(const AlertContext& context, output::Page& page) {
  const v1::Alert& alert = context.alert;
  const v1::Finding& finding = context.finding();
  const v1::Range& range = context.range();
  output::TextTable table{{{"Name"}, {"Value"}}};
  const auto add = [&](const char* name, const std::string& value, const std::string& link = "") {
    if (!value.empty()) table.rows.push_back({{name}, {.text = value, .link = link}});
  };
  const auto all = [&](const std::function<std::string(const v1::Platform&)>& name) {
    return absl::StrJoin(context.DistinctOverPlatforms(name), ", ");
  };
  add("Alert", absl::StrCat(alert.id(), " of ", alert.project(), ", ", model::StateText(alert)),
      WebLink(context, absl::StrCat("alert?id=", alert.id())));
  add("Assignee", alert.assignee());
  add("Confirmation", ConfirmationText(context));
  add("Branch", context.BranchName());
  add("Scope", finding.scope());
  add("Architecture", all([](const v1::Platform& one) { return one.facts().arch(); }));
  add("OS", all([](const v1::Platform& one) { return model::OsTextOf(one.facts()); }));
  add("Baseline", range.base(), context.RepositoryLink("/commit/" + range.base()));
  add("Compare", range.last(), context.RepositoryLink("/commit/" + range.last()));
  const std::string diff =
      context.RepositoryLink(absl::StrCat("/compare/", range.base(), "...", range.last()));
  add("Diff", diff, diff);
  if (finding.has_fix()) add("Came back at", model::RangeText(finding.fix()));
  if (finding.recovered() > 0)
    add("Recovered", absl::StrCat(finding.recovered(), " of ", finding.series(), " series"));
  page.Heading("Run Information");
  page.Table(table);
}

void WriteTablesByClass(const AlertContext& context, std::span<const v1::Movement* const> shown,
                        output::Page& page) {
  struct ClassTable {
    std::string name;
    output::TextTable table;
  };
  std::vector<ClassTable> tables;
  for (const v1::Movement* movement : shown) {
    const std::string owner = ClassOf(movement->subject().benchmark());
    auto found = std::ranges::find(tables, owner, &ClassTable::name);
    if (found == tables.end()) found = tables.insert(found, {owner, {AlertSeries::Columns()}});
    const std::string title = TitleOf(movement->subject());
    const size_t method_start = owner.empty() ? 0 : title.find_first_not_of(".:/", owner.size());
    found->table.rows.push_back(SeriesFor(context, *movement).Row(title.substr(method_start)));
  }
  for (const auto& [owner, table] : tables) {
    page.Heading(absl::StrCat(context.KindText(), "s", owner.empty() ? "" : " in ", owner));
    page.Table(table);
  }
  page.Paragraph("Each benchmark is shown on the platform where it moved most.");
}

void WriteRatiosByPlatform(const AlertContext& context, std::span<const v1::Movement* const> shown,
                           output::Page& page) {
  std::map<std::string, std::map<std::string, std::string>> ratios;  // By platform and title.
  for (const v1::Movement& movement : context.finding().movements()) {
    const AlertSeries series(context.results, {}, movement);
    if (ratios.size() < kMostPlatformColumns || ratios.contains(series.PlatformName()))
      ratios[series.PlatformName()][TitleOf(movement.subject())] = series.TestOverBase();
  }
  output::TextTable table{{{"Benchmark"}}};
  for (const auto& [platform, own] : ratios)
    table.columns.push_back({platform, output::Align::kRight});
  for (const v1::Movement* movement : shown) {
    const std::string title = TitleOf(movement->subject());
    std::vector<output::Text>& row = table.rows.emplace_back(1, output::Text{title});
    for (const auto& [platform, own] : ratios)
      row.push_back({own.contains(title) ? own.at(title) : "-"});
  }
  page.Heading("Test/Base on each platform that moved");
  page.Table(table);
}

}  // namespace

void WriteAlertBody(const AlertContext& context, size_t rows, output::Page& page) {
  const std::vector<const v1::Movement*>& all = context.largest_movements;
  const v1::Change* change = CulpritChangeOf(context);
  if (change != nullptr) WriteChange(*change, context.repository_url, page);
  WriteRunInformation(context, page);
  WriteSuspects(context, rows, page);
  const std::span shown = std::span(all).first(std::min(rows, all.size()));
  WriteTablesByClass(context, shown, page);
  if (shown.size() < all.size()) {
    page.Paragraph(absl::StrCat(all.size() - shown.size(), " smaller ones are left out here;",
                                " `perflab alert series ", context.alert.id(), "` lists them."));
  }
  if (context.platforms.size() > 1) WriteRatiosByPlatform(context, shown, page);
  if (change != nullptr && change->has_evidence())
    WriteEvidence(change->evidence(), rows / 4, page);
  // The web view shows them by itself, as they happen.
  if (context.alert.investigation() != 0 && page.style() != output::Style::kHtml)
    WriteExperiments(context.investigation, rows / 4, page);
  WriteAlertCommands(context, page);
  page.Heading("Why it was flagged");
  page.Paragraph(absl::StrFormat(
      "The series' evidence, over all machines, is %.1f, and this project needs %.1f without a "
      "paired run. The other checks below only inform.",
      context.finding().evidence(), context.finding().evidence_needed()));
  for (size_t at = 0; at < std::min(shown.size(), rows / kRowsForEachDetail + 1); ++at) {
    SeriesFor(context, *shown[at]).WriteDetails(context.settings(), page);
    WriteHistoryLink(context, *shown[at], page);
  }
}

}  // namespace perflab::analyzer
