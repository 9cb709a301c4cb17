#include "analyzer/report/alert_report.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "analyzer/alerts/alert_scope.h"
#include "analyzer/alerts/change_scan.h"
#include "analyzer/report/alert_series.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/evidence_report.h"
#include "analyzer/report/investigation_report.h"
#include "common/command/placeholders.h"
#include "config/code_host.h"
#include "config/settings.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

using output::Text;
using text::EscapeShell;

constexpr size_t kMostRowsInReport = 256;
constexpr size_t kRowsForEachDetail = 64;
constexpr size_t kMostPlatformColumns = 40;
constexpr size_t kMostFiltersInRepro = 20;
constexpr size_t kMostLabelsOfAKind = 3;
constexpr size_t kLongestLabelBytes = 50;

std::string WebUrlOf(const v1::Settings& settings) {
  const std::optional<config::CodeHost> host = config::CodeHostOf(settings);
  return host ? config::WebUrlOf(*host) : "";
}

class AlertWriter {
 public:
  explicit AlertWriter(const AlertReportSources& sources)
      : sources_(sources),
        alert_(sources.alert),
        finding_(alert_.finding()),
        range_(finding_.range()),
        settings_(sources.tracked.config().settings()),
        site_(sources.suspects.commits().empty() && !IsHash() ? "" : WebUrlOf(settings_)) {
    std::set<std::string> seen;
    for (const v1::Movement& movement : finding_.movements()) {
      if (seen.insert(TitleOf(movement.subject())).second) worst_.push_back(&movement);
      const auto series =
          sources.results.Find(movement.subject(), movement.machine(), movement.configuration());
      if (series) platforms_.insert(sources.results.series()[*series].platform);
    }
  }

  std::string Title() const {
    const std::set<std::string> systems =
        Distinct([](const v1::Platform& platform) { return SystemName(platform.facts().os()); });
    const std::set<std::string> archs =
        Distinct([](const v1::Platform& platform) { return platform.facts().arch(); });
    std::vector<std::string> where;
    for (const std::set<std::string>* names : {&systems, &archs}) {
      if (names->size() == 1) where.push_back(*names->begin());
    }
    if (where.empty()) where.push_back(output::CountText(platforms_.size(), "platform"));
    std::string when = "at " + results::ShortId(range_.last());
    if (const auto last = sources_.results.timeline().PositionOf(
            MeasuredRange(sources_.results.timeline(), finding_).last());
        last && sources_.results.timeline().revisions[*last].has_date()) {
      when = absl::FormatTime("on %E4Y-%m-%d %H:%M:%S",
                              results::FromProto(sources_.results.timeline().revisions[*last].date()),
                              absl::UTCTimeZone());
    }
    const std::string title = absl::StrCat(
        "[Perf] ", absl::StrJoin(where, "/"), ": ",
        output::CountText(worst_.size(), (finding_.creep() ? "Creeping " : "") + Noun()), " ", when);
    return absl::StrReplaceAll(text::Printable(title), {{"@", "@\u200b"}});
  }

  std::set<std::string> Labels() const {
    std::set<std::string> labels = {"perf-" + results::EnumText(alert_.kind())};
    const auto add = [&](absl::string_view prefix, const std::set<std::string>& names) {
      if (names.size() > kMostLabelsOfAKind) return;
      for (const std::string& name : names) labels.insert(absl::StrCat(prefix, name));
    };
    add("arch-", Distinct([](const v1::Platform& one) { return one.facts().arch(); }));
    add("os-", Distinct([](const v1::Platform& one) { return one.facts().os(); }));
    add("machine-", Distinct(&v1::Platform::machine));
    add("configuration-", Distinct(&v1::Platform::configuration));
    labels.erase("configuration-default");
    if (!BranchName().empty()) add("branch-", {BranchName()});
    for (const v1::Movement* movement : worst_) {
      labels.insert("kind-" + movement->subject().metric());
      const v1::Rule rule = config::RuleFor(settings_.rules(), movement->subject().benchmark());
      labels.insert(rule.labels().begin(), rule.labels().end());
    }
    for (const v1::PathLabel& label : settings_.path_labels()) {
      const auto& touched = sources_.suspects.touched();
      if (std::ranges::find_first_of(touched, label.paths()) != touched.end())
        labels.insert(label.label());
    }
    std::erase_if(labels,
                  [](const std::string& label) { return label.size() > kLongestLabelBytes; });
    return labels;
  }

  // With at most `rows` rows in each table.
  void Write(size_t rows, output::Page& page) const {
    const v1::Change* change = Change();
    if (change != nullptr) WriteChange(*change, site_, page);
    WriteRunInformation(page);
    WriteSuspects(rows, page);
    const std::span shown = std::span(worst_).first(std::min(rows, worst_.size()));
    WriteClasses(shown, page);
    if (shown.size() < worst_.size()) {
      page.Paragraph(absl::StrCat(worst_.size() - shown.size(), " smaller ones are left out here;",
                                  " `perflab alert series ", alert_.id(), "` lists them."));
    }
    if (platforms_.size() > 1) WritePlatforms(shown, page);
    if (change != nullptr && change->has_evidence())
      WriteEvidence(change->evidence(), rows / 4, page);
    // The web view shows them by itself, as they happen.
    if (alert_.investigation() != 0 && page.style() != output::Style::kHtml)
      WriteExperiments(sources_.investigation, rows / 4, page);
    WriteCommands(page);
    page.Heading("Why it was flagged");
    page.Paragraph(absl::StrFormat(
        "The series' evidence, over all machines, is %.1f, and this project needs %.1f without a "
        "paired run. The other checks below only inform.",
        finding_.evidence(), finding_.evidence_needed()));
    for (size_t at = 0; at < std::min(shown.size(), rows / kRowsForEachDetail + 1); ++at) {
      SeriesFor(*shown[at]).WriteDetails(settings_, page);
      WriteHistoryLink(*shown[at], page);
    }
  }

 private:
  const v1::Change* Change() const {
    const auto& changes = sources_.investigation.conclusion().changes();
    const auto number = static_cast<int>(alert_.change());
    return number > 0 && number <= changes.size() ? &changes[number - 1] : nullptr;
  }

  std::string ConfirmationText() const {
    const std::string& summary = sources_.investigation.conclusion().summary();
    if (alert_.confirmation() != v1::CONFIRMATION_IMPOSSIBLE)
      return results::EnumText(alert_.confirmation()) + (summary.empty() ? "" : ": " + summary);
    return "none, so this rests on the series: " +
           (alert_.investigation() == 0 ? "imported results cannot be run again" : summary);
  }

  std::string WebLink(const std::string& path) const {
    return sources_.web.url.empty() ? "" : sources_.web.url + path;
  }

  void WriteHistoryLink(const v1::Movement& movement, output::Page& page) const {
    if (sources_.web.url.empty()) return;
    const std::string query =
        absl::StrCat("?project=", text::EscapeUrl(alert_.project()),
                     "&branch=", text::EscapeUrl(alert_.branch()),
                     "&benchmark=", text::EscapeUrl(movement.subject().benchmark()),
                     "&metric=", text::EscapeUrl(movement.subject().metric()));
    page.Link({.text = "The history of " + TitleOf(movement.subject()),
               .link = WebLink("history" + query)},
              sources_.web.open ? WebLink("history.svg" + query) : "");
  }

  bool IsHash() const { return results::ShortId(range_.last()) != range_.last(); }
  std::string Noun() const { return results::Capitalised(results::EnumText(alert_.kind())); }
  std::string Link(const std::string& path) const { return site_.empty() ? "" : site_ + path; }

  AlertSeries SeriesFor(const v1::Movement& movement) const {
    return {sources_.results, MeasuredRange(sources_.results.timeline(), finding_), movement};
  }

  std::set<std::string> Distinct(
      const std::function<std::string(const v1::Platform&)>& name) const {
    std::set<std::string> names;
    for (const uint32_t platform : platforms_)
      names.insert(name(sources_.results.platforms()[platform]));
    names.erase("");
    return names;
  }

  const v1::Branch* Branch() const {
    for (const v1::Branch& branch : sources_.tracked.branches()) {
      if (alert_.branch().empty() ? branch.main() : branch.name() == alert_.branch())
        return &branch;
    }
    return nullptr;
  }
  std::string BranchName() const {
    return Branch() == nullptr ? alert_.branch() : Branch()->name();
  }

  void WriteRunInformation(output::Page& page) const {
    output::TextTable table{{{"Name"}, {"Value"}}};
    const auto add = [&](const char* name, const std::string& value, const std::string& link = "") {
      if (!value.empty()) table.rows.push_back({{name}, {.text = value, .link = link}});
    };
    const auto all = [&](const std::function<std::string(const v1::Platform&)>& name) {
      return absl::StrJoin(Distinct(name), ", ");
    };
    add("Alert",
        absl::StrCat(alert_.id(), " of ", alert_.project(), ", ", results::StateText(alert_)),
        WebLink(absl::StrCat("alert?id=", alert_.id())));
    add("Assignee", alert_.assignee());
    add("Confirmation", ConfirmationText());
    add("Branch", BranchName());
    add("Scope", finding_.scope());
    add("Architecture", all([](const v1::Platform& one) { return one.facts().arch(); }));
    add("OS", all([](const v1::Platform& one) { return results::OsTextOf(one.facts()); }));
    add("Baseline", range_.base(), Link("/commit/" + range_.base()));
    add("Compare", range_.last(), Link("/commit/" + range_.last()));
    const std::string diff = Link(absl::StrCat("/compare/", range_.base(), "...", range_.last()));
    add("Diff", diff, diff);
    if (finding_.has_fix()) add("Came back at", results::RangeText(finding_.fix()));
    if (finding_.recovered() > 0)
      add("Recovered", absl::StrCat(finding_.recovered(), " of ", finding_.series(), " series"));
    page.Heading("Run Information");
    page.Table(table);
  }

  void WriteSuspects(size_t rows, output::Page& page) const {
    const auto& commits = sources_.suspects.commits();
    if (commits.empty()) return;
    const bool gitlab = settings_.has_gitlab();
    const char* const pulls = gitlab ? "/merge_requests/" : "/pull/";
    output::TextTable table{
        {{"Commit"}, {gitlab ? "Merge request" : "Pull request"}, {"Author"}, {"Subject"}}};
    for (const v1::Revision& commit : commits) {
      if (table.rows.size() > rows / 4) break;
      const uint64_t pull = PullRequestOf(commit.subject(), gitlab ? '!' : '#');
      table.rows.push_back(
          {{.text = results::ShortId(commit.id()), .link = Link("/commit/" + commit.id())},
           pull == 0 ? Text()
                     : Text{.text = absl::StrCat(pull), .link = Link(absl::StrCat(pulls, pull))},
           {commit.author()},
           {commit.subject()}});
    }
    page.Heading(output::CountText(commits.size(), "suspect commit"));
    page.Table(table);
    if (std::ssize(table.rows) < commits.size()) page.Paragraph("The diff has the rest.");
  }

  void WriteClasses(std::span<const v1::Movement* const> shown, output::Page& page) const {
    std::vector<std::pair<std::string, output::TextTable>> tables;
    for (const v1::Movement* movement : shown) {
      const std::string owner = ClassOf(movement->subject().benchmark());
      auto table = std::ranges::find(tables, owner, [](const auto& one) { return one.first; });
      if (table == tables.end()) table = tables.insert(table, {owner, {AlertSeries::Columns()}});
      const std::string title = TitleOf(movement->subject());
      table->second.rows.push_back(SeriesFor(*movement).Row(
          title.substr(owner.empty() ? 0 : title.find_first_not_of(".:/", owner.size()))));
    }
    for (const auto& [owner, table] : tables) {
      page.Heading(absl::StrCat(Noun(), "s", owner.empty() ? "" : " in ", owner));
      page.Table(table);
    }
    page.Paragraph("Each benchmark is shown on the platform where it moved most.");
  }

  void WritePlatforms(std::span<const v1::Movement* const> shown, output::Page& page) const {
    std::map<std::string, std::map<std::string, std::string>> ratios;  // By platform and title.
    for (const v1::Movement& movement : finding_.movements()) {
      const AlertSeries series(sources_.results, {}, movement);
      if (ratios.size() < kMostPlatformColumns || ratios.contains(series.PlatformName()))
        ratios[series.PlatformName()][TitleOf(movement.subject())] = series.TestOverBase();
    }
    output::TextTable table{{{"Benchmark"}}};
    for (const auto& [platform, own] : ratios)
      table.columns.push_back({platform, output::Align::kRight});
    for (const v1::Movement* movement : shown) {
      const std::string title = TitleOf(movement->subject());
      std::vector<Text>& row = table.rows.emplace_back(1, Text{title});
      for (const auto& [platform, own] : ratios)
        row.push_back({own.contains(title) ? own.at(title) : "-"});
    }
    page.Heading("Test/Base on each platform that moved");
    page.Table(table);
  }

  void WriteCommands(output::Page& page) const {
    const std::string project = " --project " + EscapeShell(alert_.project());
    const std::string sides = absl::StrCat(" --base ", EscapeShell(range_.base()), " --diff ",
                                           EscapeShell(range_.last()));
    std::set<std::string> benchmarks;
    for (const v1::Movement* movement : worst_) {
      if (benchmarks.size() < kMostFiltersInRepro)
        benchmarks.insert(movement->subject().benchmark());
    }
    std::string filters;
    for (const std::string& name : benchmarks) filters += " --filter=" + EscapeShell(name);
    page.Heading("Repro");
    const v1::ProjectConfig& config = sources_.tracked.config();
    if (!sources_.suspects.commits().empty() && config.suites().empty()) {
      page.Paragraph("From the folder of its perflab.toml; add --local for your own machine:");
      page.Preformatted({absl::StrCat("perflab run", sides, filters)});
    } else if (sources_.suspects.commits().empty()) {
      page.Paragraph("The lab cannot build these revisions. This shows what it has stored:");
      page.Preformatted({absl::StrCat("perflab matrix", project, sides, filters)});
    } else {
      page.Paragraph("On the lab's machines; add --local for your own:");
      page.Preformatted({absl::StrCat("perflab run", project, sides, filters)});
    }
    page.Heading("History and payloads");
    page.Preformatted(
        {absl::StrCat("perflab history", project,
                      alert_.branch().empty() ? "" : " --branch " + EscapeShell(alert_.branch()),
                      filters),
         absl::StrCat("perflab export", project, " --revision ", EscapeShell(range_.base()),
                      " --revision ", EscapeShell(range_.last()), " > samples.csv")});
    WritePayloads(page);
  }

  void WritePayloads(output::Page& page) const {
    const std::string prebuilt = Branch() == nullptr ? "" : Branch()->watch().prebuilt();
    if ((site_.empty() && prebuilt.empty()) || platforms_.empty()) return;
    const v1::Platform& platform = sources_.results.platforms()[*platforms_.begin()];
    output::TextTable table{{{"Payload"}, {"Source"}, {"Prebuilt"}}};
    for (const auto& [side, revision] :
         {std::pair("Baseline", range_.base()), std::pair("Compare", range_.last())}) {
      const std::string source = Link(
          absl::StrCat("/archive/", revision, settings_.has_gitlab() ? "/source" : "", ".tar.gz"));
      const std::string product =
          command::ExpandText(prebuilt, {{"revision", {revision}},
                                         {"os", {platform.facts().os()}},
                                         {"arch", {platform.facts().arch()}},
                                         {"configuration", {platform.configuration()}}});
      // A URL with a query may be signed, and so a credential.
      const std::string shown = absl::StrContains(product, '?') ? "" : product;
      table.rows.push_back(
          {{side}, {.text = source, .link = source}, {.text = shown, .link = shown}});
    }
    page.Table(table);
  }

  const AlertReportSources& sources_;
  const v1::Alert& alert_;
  const v1::Finding& finding_;
  const v1::Range& range_;
  const v1::Settings& settings_;
  std::string site_;
  std::vector<const v1::Movement*> worst_;  // Of each benchmark and metric, largest first.
  std::set<uint32_t> platforms_;
};

}  // namespace

absl::StatusOr<BranchHistory> SeriesForReport(SeriesReader reader, const v1::Alert& alert) {
  std::set<absl::string_view> benchmarks;
  std::set<absl::string_view> machines;
  for (const v1::Movement& movement : alert.finding().movements()) {
    benchmarks.insert(movement.subject().benchmark());
    machines.insert(movement.machine());
  }
  reader.Select([&](const v1::Subject& one) { return benchmarks.contains(one.benchmark()); },
                [&](const v1::PlatformSeries& one) { return machines.contains(one.machine()); });
  const std::optional<RevisionSpan> span =
      SpanOf(reader.timeline(), MeasuredRange(reader.timeline(), alert.finding()));
  return span ? reader.ReadAround(*span, kPointsInReportPlot, kPointsInReportPlot / 2) : reader.ReadLast(1);
}

v1::AlertReport ReportOf(const AlertReportSources& sources, output::Style style) {
  const AlertWriter writer(sources);
  v1::AlertReport report;
  report.set_title(writer.Title());
  for (const std::string& label : writer.Labels()) report.add_labels(label);
  for (size_t rows = kMostRowsInReport; rows > 0; rows /= 2) {
    std::ostringstream body;
    output::Page page(body, style);
    writer.Write(rows, page);
    report.set_body(body.str());
    if (report.body().size() <= kLargestIssueBody) return report;
  }
  report.set_body(absl::StrCat("Its names are too long for a report. See: perflab alert series ",
                               sources.alert.id()));
  return report;
}

std::string ClassOf(const std::string& benchmark) {
  const std::string name = benchmark.substr(0, benchmark.find_first_of("([< "));
  const size_t slash = name.find('/');
  size_t end = name.rfind("::");
  if (end == std::string::npos) end = std::min(name.rfind('.', slash), slash);
  return end == std::string::npos || name.find_first_not_of(".:/", end) == std::string::npos
             ? ""
             : name.substr(0, end);
}

uint64_t PullRequestOf(absl::string_view subject, char sign) {
  if (absl::ConsumePrefix(&subject, std::string("Merge pull request ") + sign)) {
    subject = subject.substr(0, subject.find(' '));
  } else if (const size_t open = subject.rfind(std::string{'(', sign});
             open != absl::string_view::npos && absl::ConsumeSuffix(&subject, ")")) {
    subject.remove_prefix(open + 2);
  } else {
    return 0;
  }
  uint64_t number = 0;
  return absl::SimpleAtoi(subject, &number) ? number : 0;
}

}  // namespace perflab::analyzer
