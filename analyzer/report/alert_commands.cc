#include "analyzer/report/alert_commands.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/command/placeholders.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostFiltersInRepro = 20;

void WritePayloads(const AlertContext& context, output::Page& page) {
  const std::string prebuilt =
      context.Branch() == nullptr ? "" : context.Branch()->watch().prebuilt();
  if ((context.repository_url.empty() && prebuilt.empty()) || context.platforms.empty()) return;
  const v1::Platform& platform = context.results.platforms()[*context.platforms.begin()];
  output::TextTable table{{{"Payload"}, {"Source"}, {"Prebuilt"}}};
  for (const auto& [side, revision] : {std::pair("Baseline", context.range().base()),
                                       std::pair("Compare", context.range().last())}) {
    const std::string source = context.RepositoryLink(absl::StrCat(
        "/archive/", revision, context.settings().has_gitlab() ? "/source" : "", ".tar.gz"));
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

}  // namespace

void WriteAlertCommands(const AlertContext& context, output::Page& page) {
  const std::string project = " --project " + text::EscapeShell(context.alert.project());
  const std::string base = text::EscapeShell(context.range().base());
  const std::string last = text::EscapeShell(context.range().last());
  const std::string sides = absl::StrCat(" --base ", base, " --diff ", last);
  std::set<std::string> benchmarks;
  for (const v1::Movement* movement : context.largest_movements) {
    if (benchmarks.size() < kMostFiltersInRepro) benchmarks.insert(movement->subject().benchmark());
  }
  std::string filters;
  for (const std::string& name : benchmarks) filters += " --filter=" + text::EscapeShell(name);
  page.Heading("Repro");
  const v1::ProjectConfig& config = context.tracked.config();
  if (!context.suspects.commits().empty() && config.suites().empty()) {
    page.Paragraph("From the folder of its perflab.toml; add --local for your own machine:");
    page.Preformatted({absl::StrCat("perflab run", sides, filters)});
  } else if (context.suspects.commits().empty()) {
    page.Paragraph("The lab cannot build these revisions. This shows what it has stored:");
    page.Preformatted({absl::StrCat("perflab matrix", project, sides, filters)});
  } else {
    page.Paragraph("On the lab's machines; add --local for your own:");
    page.Preformatted({absl::StrCat("perflab run", project, sides, filters)});
  }
  page.Heading("History and payloads");
  const std::string& branch = context.alert.branch();
  const std::string branch_flag = branch.empty() ? "" : " --branch " + text::EscapeShell(branch);
  page.Preformatted({absl::StrCat("perflab history", project, branch_flag, filters),
                     absl::StrCat("perflab export", project, " --revision ", base, " --revision ",
                                  last, " > samples.csv")});
  WritePayloads(context, page);
}

}  // namespace perflab::analyzer
