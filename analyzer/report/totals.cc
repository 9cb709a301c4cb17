#include "analyzer/report/totals.h"

#include <array>
#include <functional>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/gate.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/report/benchmark_names.h"
#include "formats/core/result.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr std::array kCountedWords = {"slower", "faster",       "larger", "smaller",
                                      "same",   "inconclusive", "noise",  "unknown",
                                      "failed", "skipped",      "added",  "removed"};

void ForEachMainCell(const v1::Matrix& matrix,
                     const std::function<void(const v1::Row&, const v1::Cell&)>& visit) {
  for (const v1::Row& row : matrix.rows()) {
    if (!row.main()) continue;
    for (const v1::Cell& cell : row.cells()) visit(row, cell);
  }
}

std::string CountAndMeanText(const v1::Matrix& matrix, v1::Verdict verdict) {
  int count = 0;
  GeometricMean mean(MeanKindOf(matrix));
  ForEachMainCell(matrix, [&](const v1::Row& row, const v1::Cell& cell) {
    if (cell.verdict() != verdict) return;
    ++count;
    mean.Add(row, cell);
  });
  return absl::StrCat(count, mean.value() ? ", geomean: " : "", MeanText(mean));
}

// A benchmark can get worse in allocation, say, while its time stays the same.
std::vector<std::string> WorseInOtherMetrics(const v1::Matrix& matrix) {
  std::map<std::string, int> counts;
  std::set<uint32_t> worse_in_main;
  for (const v1::Row& row : matrix.rows()) {
    if (row.main()) worse_in_main.clear();
    for (const v1::Cell& cell : row.cells()) {
      if (cell.verdict() != v1::VERDICT_SLOWER) continue;
      if (row.main()) worse_in_main.insert(cell.platform());
      if (!worse_in_main.contains(cell.platform())) ++counts[row.subject().metric()];
    }
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [metric, count] : counts) {
    lines.push_back(absl::StrCat("worse in ", metric, " alone: ", count));
  }
  return lines;
}

void WriteGroups(const v1::Matrix& matrix, const std::string& title,
                 const std::function<std::string(const v1::Row&, const v1::Facts&)>& group_of,
                 output::Page& page) {
  const Totals none(matrix);
  std::map<std::string, Totals> groups;
  ForEachMainCell(matrix, [&](const v1::Row& row, const v1::Cell& cell) {
    const v1::Facts& facts = matrix.platforms(static_cast<int>(cell.platform())).facts();
    groups.try_emplace(group_of(row, facts), none).first->second.Add(row, cell);
  });
  output::TextTable table{.columns = Totals::Columns({{title}})};
  for (auto& [name, totals] : groups)
    table.rows.push_back(totals.Cells({{name.empty() ? "(none)" : name}}));
  page.Heading("Totals by " + absl::AsciiStrToLower(title));
  page.Table(table);
}

std::set<std::string> MetricsOutsideMean(const v1::Matrix& matrix, const MeanKind& kind) {
  std::set<std::string> metrics;
  ForEachMainCell(matrix, [&](const v1::Row& row, const v1::Cell& cell) {
    if (cell.has_ratio() && !kind.Includes(row)) metrics.insert(row.subject().metric());
  });
  return metrics;
}

}  // namespace

std::string MeanText(const GeometricMean& mean) {
  const std::optional<double> value = mean.value();
  return value ? absl::StrFormat("%.3f", *value) : "";
}

std::string MeanLegend(const v1::Matrix& matrix) {
  constexpr size_t kMostNamed = 4;
  const MeanKind kind = MeanKindOf(matrix);
  if (kind.metric.empty()) return "";
  const std::set<std::string> outside = MetricsOutsideMean(matrix, kind);
  return absl::StrCat("The geometric mean is of ", kind.metric,
                      outside.empty() ? "" : ", and leaves out ",
                      outside.size() > kMostNamed ? absl::StrCat(outside.size(), " other metrics")
                                                  : absl::StrJoin(outside, ", "),
                      ".");
}

Totals::Totals(const v1::Matrix& matrix) : mean_(MeanKindOf(matrix)) {
  for (const v1::Row& row : matrix.rows()) {
    if (!row.main()) continue;
    for (const v1::Verdict verdict : {v1::VERDICT_SLOWER, v1::VERDICT_FASTER, v1::VERDICT_SAME})
      counts_[model::VerdictTextFor(row.subject(), verdict)] = 0;
  }
}

std::vector<output::TextColumn> Totals::Columns(std::vector<output::TextColumn> leading) {
  leading.push_back({"Geomean", output::Align::kRight});
  for (const char* word : kCountedWords)
    leading.push_back({model::Capitalised(word), output::Align::kRight});
  return leading;
}

void Totals::Add(const v1::Row& row, const v1::Cell& cell) {
  mean_.Add(row, cell);
  if (cell.status() != v1::STATUS_OK) {
    ++counts_[model::EnumText(cell.status())];
  } else if (cell.verdict() == v1::VERDICT_SAME && cell.inconclusive()) {
    ++counts_["inconclusive"];
  } else {
    ++counts_[model::VerdictTextFor(row.subject(), cell.verdict())];
  }
}

std::vector<output::Text> Totals::Cells(std::vector<output::Text> leading) const {
  leading.push_back({MeanText(mean_)});
  for (const char* word : kCountedWords) {
    const auto count = counts_.find(word);
    leading.push_back({count == counts_.end() ? "" : std::to_string(count->second)});
  }
  return leading;
}

std::vector<Totals> TotalsByPlatform(const v1::Matrix& matrix) {
  std::vector<Totals> totals(matrix.platforms_size(), Totals(matrix));
  ForEachMainCell(matrix, [&](const v1::Row& row, const v1::Cell& cell) {
    totals[cell.platform()].Add(row, cell);
  });
  return totals;
}

void WriteSummary(const v1::Matrix& matrix, output::Page& page) {
  const std::vector<Totals> totals = TotalsByPlatform(matrix);
  output::TextTable table{.columns = Totals::Columns(
                              {{"Platform"}, {"Operating System"}, {"Bit"}, {"Processor Name"}})};
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    const v1::Facts& facts = matrix.platforms(at).facts();
    table.rows.push_back(totals[at].Cells({{DisplayNameOf(matrix.platforms(at))},
                                           {model::OsTextOf(facts)},
                                           {model::Capitalised(facts.arch())},
                                           {facts.processor()}}));
  }
  page.Heading("Summary");
  page.Table(table);
  std::vector<std::string> lines = WorseInOtherMetrics(matrix);
  lines.insert(lines.begin(), {"worse: " + CountAndMeanText(matrix, v1::VERDICT_SLOWER),
                               "better: " + CountAndMeanText(matrix, v1::VERDICT_FASTER)});
  if (const int inconclusive_worse = CountForGate({&matrix, 1}).inconclusive_worse;
      inconclusive_worse > 0)
    lines.push_back(absl::StrCat("perhaps worse, but inconclusive: ", inconclusive_worse));
  if (const MeanKind kind = MeanKindOf(matrix); !kind.metric.empty()) {
    // A mean of every benchmark's time needs no words.
    if (kind.metric != formats::kTime || !MetricsOutsideMean(matrix, kind).empty())
      lines.push_back(MeanLegend(matrix));
  }
  page.List(lines);
}

void WriteBreakdown(const v1::Matrix& matrix, output::Page& page) {
  WriteGroups(
      matrix, "Architecture", [](const v1::Row&, const v1::Facts& facts) { return facts.arch(); },
      page);
  WriteGroups(
      matrix, "Operating System",
      [](const v1::Row&, const v1::Facts& facts) { return model::OsTextOf(facts); }, page);
  WriteGroups(
      matrix, "Namespace",
      [](const v1::Row& row, const v1::Facts&) { return NamespaceOf(row.subject().benchmark()); },
      page);
}

}  // namespace perflab::analyzer
