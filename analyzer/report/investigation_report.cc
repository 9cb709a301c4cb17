#include "analyzer/report/investigation_report.h"

#include <sstream>
#include "absl/strings/str_format.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/evidence_report.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr output::Align kNumber = output::Align::kRight;
constexpr int kMostSeriesOfChange = 10;

std::string ShareText(double share) { return absl::StrFormat("%.0f%%", 100 * share); }

std::string SizeText(const v1::Change& change) {
  if (!change.has_ratio() || change.unchecked()) return "";
  std::string text = "ratio " + output::RatioText(change.ratio());
  // Two estimates of one size differ a little.
  constexpr double kAboutAll = 1.2;
  if (!change.has_share()) return text;
  if (change.share() > kAboutAll) {
    return absl::StrCat(text, ", ", ShareText(change.share()),
                        " of the whole change; gains in the range hide the rest");
  }
  return absl::StrCat(text, ", ", ShareText(std::min(change.share(), 1.0)), " of the whole change");
}

const char* ChangeHeading(const v1::Change& change) {
  if (change.has_culprit()) return "Culprit";
  return change.drift() ? "Drift" : "Smallest range";
}

std::string CommitText(const v1::Revision& commit) {
  return commit.id().empty() ? "" : absl::StrCat(commit.id(), " ", commit.subject());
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
  // The site does not have a submodule's commits.
  const bool own = change.submodule().empty();
  add("Commit", culprit.id(), own ? "/commit/" + culprit.id() : "");
  add("Author", culprit.author());
  add("Subject", culprit.subject());
  if (!change.has_culprit()) {
    add(change.drift() ? "Commits" : "Suspects", model::RangeText(change.range()),
        own ? absl::StrCat("/compare/", change.range().base(), "...", change.range().last()) : "");
  }
  add("Size", SizeText(change));
  if (change.has_unexplained())
    add("Unexplained", ShareText(change.unexplained()) + " of the whole change");
  add("In submodule", change.submodule());
  add("Rolled in by", CommitText(change.roll()), "/commit/" + change.roll().id());
  add("Merged by", CommitText(change.merge()), own ? "/commit/" + change.merge().id() : "");
  const std::string& landed = change.landing().last();
  if (landed != change.range().last() && landed != change.merge().id() &&
      landed != change.roll().id())
    add("Reached this branch by", landed, "/commit/" + landed);
  add(change.has_culprit() || change.drift() ? "Note" : "Why no less", change.reason());
  page.Heading(ChangeHeading(change));
  page.Table(table);

  output::TextTable series{{{"Benchmark"}, {"Platform"}, {"Before", kNumber}, {"After", kNumber}}};
  for (const v1::Movement& one : change.movements()) {
    if (series.rows.size() == kMostSeriesOfChange) break;
    series.rows.push_back({{TitleOf(one.subject())},
                           {absl::StrCat(one.machine(), "/", one.configuration())},
                           {output::QuantityText(one.before(), one.subject().unit())},
                           {output::QuantityText(one.after(), one.subject().unit())}});
  }
  page.Table(series);
  if (change.movements_size() > kMostSeriesOfChange)
    page.Paragraph(absl::StrCat("It accounts for ", change.movements_size(), " series in all."));
}

void WriteExperiments(const v1::Investigation& investigation, size_t rows, output::Page& page) {
  const auto& all = investigation.experiments();
  output::TextTable table{{{"Run", kNumber}, {"Experiment"}, {"Outcome"}}};
  const int first = all.size() - static_cast<int>(std::min<size_t>(rows, all.size()));
  for (int at = first; at < all.size(); ++at) {
    table.rows.push_back({{all[at].run_id() == 0 ? "" : absl::StrCat(all[at].run_id())},
                          {ExperimentText(all[at])},
                          {all[at].outcome().empty() ? "not ended" : all[at].outcome()}});
  }
  page.Heading(absl::StrCat("Investigation ", investigation.id(), ", ",
                            model::EnumText(investigation.state())));
  if (!table.rows.empty()) page.Table(table);
}

std::string ExperimentText(const v1::Experiment& experiment) {
  return absl::StrCat(model::EnumText(experiment.aim()), " ", model::ShortId(experiment.base()),
                      "..", model::ShortId(experiment.diff()));
}

void WriteConclusion(const v1::Conclusion& conclusion, output::Page& page) {
  constexpr size_t kCodeLinesShown = 40;
  if (!conclusion.explanations().empty()) WriteExplanations(conclusion, kCodeLinesShown, page);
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
  report.set_title(absl::StrCat(investigation.explain() ? "Explanation " : "Investigation ",
                                investigation.id()));
  report.set_body(body.str());
  return report;
}

}  // namespace perflab::analyzer
