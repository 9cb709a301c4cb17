#include "analyzer/report/investigation.h"

#include <cmath>
#include <sstream>
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/report/cell_text.h"
#include "common/output/quantity.h"
#include "common/results/alerts.h"
#include "re2/re2.h"

namespace perflab::analyzer {
namespace {

constexpr output::Align kFigure = output::Align::kRight;
constexpr int kMostSeriesOfChange = 10;

// Without template arguments and parameters, which can fill a page.
std::string BriefName(const std::string& function) {
  static const RE2 innermost(R"(<[^<>]*>|\([^()]*\))");
  constexpr size_t kShortEnough = 60;
  std::string name = function;
  // A profile's .NET methods have neither, and their brackets are part of their names.
  if (name.size() <= kShortEnough || name.find_first_of("(:") == std::string::npos) return name;
  for (int removed = 1; removed > 0;) removed = RE2::GlobalReplace(&name, innermost, "");
  // What stands before a space is a return type, and `::` is what an unnamed namespace leaves.
  name = name.substr(0, name.find(" ["));
  name = std::string(absl::StripSuffix(absl::StripAsciiWhitespace(name), " const"));
  if (!absl::StrContains(name, "operator")) name = name.substr(name.rfind(' ') + 1);
  name = std::string(absl::StripPrefix(name, "::"));
  return name.empty() ? function : name;
}

std::vector<output::Text> CountRow(const std::string& name, const v1::Evidence::Count& count) {
  const auto figure = [](double value) {
    return absl::StrFormat("%.*f", value >= 100 || value == std::floor(value) ? 0 : 2, value);
  };
  return {{name},
          {figure(count.base())},
          {figure(count.diff())},
          {count.base() > 0 ? output::RatioText(count.diff() / count.base()) : "-"}};
}

output::TextTable CountTable(const std::string& what, const std::string& suffix = "") {
  return {{{what},
           {"Baseline" + suffix, kFigure},
           {"Compare" + suffix, kFigure},
           {suffix.empty() ? "Compare/Baseline" : "IR Ratio", kFigure}}};
}

}  // namespace

void WriteChange(const v1::Change& change, const std::string& site, output::Page& page) {
  const v1::Revision& culprit = change.culprit();
  output::TextTable table{{{"Name"}, {"Value"}}};
  const auto add = [&](const char* name, const std::string& value, const std::string& path = "") {
    if (value.empty()) return;
    table.rows.push_back(
        {{name}, {.text = value, .link = site.empty() || path.empty() ? "" : site + path}});
  };
  add("Commit", culprit.id(), "/commit/" + culprit.id());
  add("Author", culprit.author());
  add("Subject", culprit.subject());
  if (!change.has_culprit()) {
    add("Suspects", results::RangeText(change.range()),
        absl::StrCat("/compare/", change.range().base(), "...", change.range().last()));
  }
  if (change.landing().last() != change.range().last())
    add("Merged by", change.landing().last(), "/commit/" + change.landing().last());
  add(change.has_culprit() ? "Note" : "Why no less", change.reason());
  page.Heading(change.has_culprit() ? "Culprit" : "Smallest range");
  page.Table(table);

  output::TextTable series{{{"Benchmark"}, {"Platform"}, {"Before", kFigure}, {"After", kFigure}}};
  for (const v1::Movement& one : change.movements()) {
    if (series.rows.size() == kMostSeriesOfChange) break;
    series.rows.push_back({{TitleOf(one.subject())},
                           {absl::StrCat(one.machine(), "/", one.configuration())},
                           {output::Quantity(one.before(), one.subject().unit())},
                           {output::Quantity(one.after(), one.subject().unit())}});
  }
  page.Table(series);
  if (change.movements_size() > kMostSeriesOfChange)
    page.Paragraph(absl::StrCat("It accounts for ", change.movements_size(), " series in all."));
}

void WriteEvidence(const v1::Evidence& evidence, size_t lines, output::Page& page) {
  page.Heading(absl::StrCat("Evidence: ", evidence.benchmark(), " on ",
                            evidence.platform().machine(), "/",
                            evidence.platform().configuration()));
  if (evidence.has_instructions()) {
    output::TextTable table = CountTable("Counted", " IR");
    table.rows.push_back(CountRow(evidence.instructions().name(), evidence.instructions()));
    page.Table(table);
  }
  for (const std::string& note : evidence.notes()) page.Paragraph(note);
  output::TextTable functions =
      CountTable(absl::StrCat("Function (", evidence.profile_unit(), ")"));
  for (const v1::Evidence::Count& one : evidence.functions())
    functions.rows.push_back(CountRow(BriefName(one.name()), one));
  output::TextTable allocations = CountTable("Allocation");
  for (const v1::Evidence::Count& one : evidence.allocations())
    allocations.rows.push_back(CountRow(one.name(), one));
  for (const output::TextTable* table : {&functions, &allocations}) {
    if (!table->rows.empty()) page.Table(*table);
  }
  WriteCode(std::vector(evidence.code().begin(), evidence.code().end()), lines, page);
  if (evidence.runs().empty()) return;
  page.Paragraph("The profiles, traces and listings of both sides:");
  page.Figure({absl::StrCat("perflab download ", absl::StrJoin(evidence.runs(), " "),
                            " --output evidence")});
}

void WriteCode(std::span<const v1::CodeDiff> code, size_t lines, output::Page& page) {
  std::vector<std::string> same;
  for (const v1::CodeDiff& one : code) {
    const std::string name = BriefName(one.function());
    if (one.lines().empty()) {
      same.push_back(name);
    } else if (one.base_length() == 0 || one.diff_length() == 0) {
      page.Paragraph(absl::StrCat(
          name, " is only in the ", one.base_length() == 0 ? "newer" : "older",
          " code: ", output::Count(one.base_length() + one.diff_length(), "instruction"), "."));
    } else {
      page.Paragraph(absl::StrCat(name, " changed, from ", one.base_length(), " to ",
                                  output::Count(one.diff_length(), "instruction"), ":"));
      std::vector<std::string> shown(one.lines().begin(), one.lines().end());
      if (shown.size() > lines) {
        shown[lines] = "@@ the listings have the rest @@";
        shown.resize(lines + 1);
      }
      page.Figure(shown);
    }
  }
  if (same.empty()) return;
  page.Paragraph(
      same.size() == code.size()
          ? absl::StrCat("The same code, but for addresses: ", absl::StrJoin(same, "; "))
          : absl::StrCat("The same code in ", output::Count(same.size(), "other function"), "."));
}

void WriteExperiments(const v1::Investigation& investigation, size_t rows, output::Page& page) {
  const auto& all = investigation.experiments();
  output::TextTable table{{{"Run", kFigure}, {"Experiment"}, {"Outcome"}}};
  for (int at = all.size() - static_cast<int>(std::min<size_t>(rows, all.size())); at < all.size();
       ++at) {
    table.rows.push_back({{all[at].run_id() == 0 ? "" : absl::StrCat(all[at].run_id())},
                          {ExperimentText(all[at])},
                          {all[at].outcome().empty() ? "not ended" : all[at].outcome()}});
  }
  page.Heading(absl::StrCat("Investigation ", investigation.id(), ", ",
                            results::WordOf(investigation.state())));
  if (!table.rows.empty()) page.Table(table);
}

std::string ExperimentText(const v1::Experiment& experiment) {
  return absl::StrCat(results::WordOf(experiment.aim()), " ", results::ShortId(experiment.base()),
                      "..", results::ShortId(experiment.diff()));
}

void WriteConclusion(const v1::Conclusion& conclusion, output::Page& page) {
  constexpr size_t kCodeLinesShown = 60;
  for (const v1::Change& change : conclusion.changes()) {
    WriteChange(change, "", page);
    if (change.has_evidence()) WriteEvidence(change.evidence(), kCodeLinesShown, page);
  }
}

v1::AlertReport ReportOf(const v1::Investigation& investigation, output::Style style) {
  std::ostringstream body;
  output::Page page(body, style);
  WriteConclusion(investigation.conclusion(), page);
  v1::AlertReport report;
  report.set_title(absl::StrCat("Investigation ", investigation.id()));
  report.set_body(body.str());
  return report;
}

}  // namespace perflab::analyzer
