#include "analyzer/html/standalone_page.h"

#include <sstream>
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "analyzer/html/heat_map.h"
#include "analyzer/html/matrix_downloads.h"
#include "analyzer/report/investigation_report.h"
#include "analyzer/report/top_benchmarks.h"
#include "common/protocol/json.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "model/run_queries.h"
#include "web/assets.h"

namespace perflab::analyzer {
namespace {

// Each takes about two kilobytes.
constexpr int kMostCellsDetailed = 10'000;
constexpr size_t kBenchmarksWithoutScript = 100;

nlohmann::json EmbeddedMatrixJson(const v1::Matrix& matrix, const v1::Matrix& listed) {
  nlohmann::json details = nlohmann::json::array();
  int cells = 0;
  for (const v1::Row& row : listed.rows()) {
    cells += row.cells_size();
    if (cells > kMostCellsDetailed) break;
    details.push_back(nlohmann::json::parse(rpc::ToApiJson(row)));
  }
  nlohmann::json map = HeatMapOf(matrix);
  map["csv"] = CsvOf(listed);
  if (listed.rows_size() < matrix.rows_size()) {
    for (const v1::Row& row : listed.rows()) map["listed"].push_back(row.subject().benchmark());
  }
  return {{"map", std::move(map)}, {"details", std::move(details)}};
}

std::string SelfContainedHtml(const std::string& title, absl::string_view script_name,
                              const std::string& body) {
  const absl::string_view script = web::Asset(script_name);
  const absl::string_view style = web::Asset("style.css");
  return absl::StrCat(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n",
      R"(<meta name="viewport" content="width=device-width, initial-scale=1">)",
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src )",
      PolicyHash(script), "; style-src ", PolicyHash(style), "\">\n<title>",
      text::EscapeHtml(title),
      " - perflab</title>\n<link rel=\"icon\" href=\"data:image/svg+xml;base64,",
      absl::Base64Escape(web::Asset("icon.svg")), "\">\n<style>", style, "</style></head>\n<body>",
      body, "\n<script>", script, "</script></body></html>\n");
}

}  // namespace

std::string PolicyHash(absl::string_view inline_text) {
  return absl::StrCat("'sha256-",
                      absl::Base64Escape(absl::HexStringToBytes(rpc::Digest(inline_text))), "'");
}

std::string StandalonePage(std::span<const v1::Matrix> matrices,
                           std::span<const v1::Matrix> listed) {
  nlohmann::json data;
  std::ostringstream tables;
  output::Page page(tables, output::Style::kHtml);
  for (size_t at = 0; at < matrices.size(); ++at) {
    data.push_back(EmbeddedMatrixJson(matrices[at], listed[at]));
    WriteChosenRows(matrices[at], WorstBenchmarks(listed[at], kBenchmarksWithoutScript), page);
  }
  const v1::Matrix& first = matrices.front();
  const std::string title = model::ShortName(first.diff()) +
                            (first.has_base() ? " against " + model::ShortName(first.base()) : "");
  return SelfContainedHtml(
      title, "standalone.js",
      absl::StrCat("<main><noscript class=\"report\"><h1>", text::EscapeHtml(title), "</h1>\n",
                   tables.str(),
                   "</noscript></main>\n<script type=\"application/json\" id=\"matrices\">",
                   absl::StrReplaceAll(data.dump(), {{"<", "\\u003c"}}), "</script>"));
}

std::string StandalonePage(const v1::Investigation& investigation) {
  const auto& arms = investigation.request().arms();
  const v1::AlertReport report = ReportOf(investigation, output::Style::kHtml);
  const std::string title =
      arms.size() == 2 ? model::ShortName(arms[1]) + " against " + model::ShortName(arms[0])
                       : report.title();
  const std::string body =
      report.body().empty()
          ? "<p>" + text::EscapeHtml(investigation.conclusion().summary()) + "</p>"
          : report.body();
  return SelfContainedHtml(title, "explanation.js",
                           absl::StrCat("<main><h1>", text::EscapeHtml(title),
                                        "</h1>\n<div class=\"report\">", body, "</div></main>"));
}

std::string StandaloneRelease(const std::string& title, const std::string& body) {
  return SelfContainedHtml(title, "explanation.js",
                           absl::StrCat("<main class=\"release\">", body, "</main>"));
}

}  // namespace perflab::analyzer
