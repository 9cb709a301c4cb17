#include "analyzer/web/standalone.h"

#include <sstream>
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "analyzer/report/top.h"
#include "analyzer/web/heat_map.h"
#include "common/results/runs.h"
#include "common/rpc/json.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "web/assets.h"

namespace perflab::analyzer {
namespace {

// Each takes about two kilobytes.
constexpr int kMostCellsDetailed = 10'000;
constexpr size_t kBenchmarksWithoutScript = 100;

nlohmann::json Embedded(const v1::Matrix& matrix) {
  nlohmann::json details = nlohmann::json::array();
  int cells = 0;
  for (const v1::Row& row : matrix.rows()) {
    cells += row.cells_size();
    if (cells > kMostCellsDetailed) break;
    details.push_back(nlohmann::json::parse(rpc::ToApiJson(row)));
  }
  return {{"map", HeatMapOf(matrix)},
          {"details", std::move(details)},
          {"markdown", MarkdownOf(matrix)},
          {"csv", CsvOf(matrix)}};
}

}  // namespace

std::string PolicyHash(absl::string_view inline_text) {
  return absl::StrCat("'sha256-",
                      absl::Base64Escape(absl::HexStringToBytes(rpc::Digest(inline_text))), "'");
}

std::string StandalonePage(std::span<const v1::Matrix> matrices) {
  nlohmann::json data;
  std::ostringstream tables;
  output::Page page(tables, output::Style::kHtml);
  for (const v1::Matrix& matrix : matrices) {
    data.push_back(Embedded(matrix));
    WriteWorst(matrix, kBenchmarksWithoutScript, page);
  }
  const absl::string_view script = web::Asset("standalone.js");
  const absl::string_view style = web::Asset("style.css");
  const v1::Matrix& first = matrices.front();
  const std::string title =
      results::ShortName(first.diff()) +
      (first.has_base() ? " against " + results::ShortName(first.base()) : "");
  return absl::StrCat(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n",
      R"(<meta name="viewport" content="width=device-width, initial-scale=1">)",
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src )",
      PolicyHash(script), "; style-src ", PolicyHash(style), "\">\n<title>",
      text::EscapeHtml(title),
      " - perflab</title>\n<link rel=\"icon\" href=\"data:image/svg+xml;base64,",
      absl::Base64Escape(web::Asset("icon.svg")), "\">\n<style>", style,
      "</style></head>\n<body><main><noscript class=\"report\"><h1>", text::EscapeHtml(title),
      "</h1>\n", tables.str(),
      "</noscript></main>\n<script type=\"application/json\" id=\"matrices\">",
      absl::StrReplaceAll(data.dump(), {{"<", "\\u003c"}}), "</script>\n<script>", script,
      "</script></body></html>\n");
}

}  // namespace perflab::analyzer
