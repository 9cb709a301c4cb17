#include "analyzer/report/totals.h"

#include <functional>
#include <map>

#include <set>
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "analyzer/matrix/build.h"
#include "analyzer/matrix/gate.h"
#include "analyzer/matrix/scope.h"
#include "common/results/words.h"

namespace perflab::analyzer {
namespace {

using output::Align;

std::string MeanText(const GeometricMean& mean) {
  return mean.value() ? absl::StrFormat("%.3f", *mean.value()) : "";
}

class Totals {
 public:
  static std::vector<output::TextColumn> Columns(std::vector<output::TextColumn> leading) {
    for (const char* title : {"Geomean", "Slower", "Faster", "Same", "Inconclusive", "Noise",
                              "Unknown", "Failed", "Skipped", "Added", "Removed"}) {
      leading.push_back({title, Align::kRight});
    }
    return leading;
  }

  void Add(const v1::Row& row, const v1::Cell& cell) {
    mean_.Add(row, cell);
    ++statuses_[cell.status()];
    if (cell.status() != v1::STATUS_OK) return;
    ++(cell.verdict() == v1::VERDICT_SAME && cell.inconclusive() ? doubtful_
                                                                 : verdicts_[cell.verdict()]);
  }

  std::vector<output::Text> Cells(std::vector<output::Text> leading) {
    leading.push_back({MeanText(mean_)});
    for (const v1::Verdict verdict : {v1::VERDICT_SLOWER, v1::VERDICT_FASTER, v1::VERDICT_SAME}) {
      leading.push_back({std::to_string(verdicts_[verdict])});
    }
    for (const int count : {doubtful_, verdicts_[v1::VERDICT_NOISE], verdicts_[v1::VERDICT_UNKNOWN],
                            statuses_[v1::STATUS_FAILED], statuses_[v1::STATUS_SKIPPED],
                            statuses_[v1::STATUS_ADDED], statuses_[v1::STATUS_REMOVED]}) {
      leading.push_back({count > 0 ? std::to_string(count) : ""});
    }
    return leading;
  }

 private:
  GeometricMean mean_;
  std::map<v1::Verdict, int> verdicts_;
  std::map<v1::Status, int> statuses_;
  int doubtful_ = 0;
};

void ForEachMainCell(const v1::Matrix& matrix,
                     const std::function<void(const v1::Row&, const v1::Cell&)>& visit) {
  for (const v1::Row& row : matrix.rows()) {
    if (!row.main()) continue;
    for (const v1::Cell& cell : row.cells()) visit(row, cell);
  }
}

std::string Tail(const v1::Matrix& matrix, v1::Verdict verdict) {
  int count = 0;
  GeometricMean mean;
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
  std::map<std::string, Totals> groups;
  ForEachMainCell(matrix, [&](const v1::Row& row, const v1::Cell& cell) {
    groups[group_of(row, matrix.platforms(static_cast<int>(cell.platform())).facts())].Add(row,
                                                                                           cell);
  });
  output::TextTable table{.columns = Totals::Columns({{title}})};
  for (auto& [name, totals] : groups)
    table.rows.push_back(totals.Cells({{name.empty() ? "(none)" : name}}));
  page.Heading("Totals by " + absl::AsciiStrToLower(title));
  page.Table(table);
}

}  // namespace

void WriteSummary(const v1::Matrix& matrix, output::Page& page) {
  std::vector<Totals> totals(matrix.platforms_size());
  ForEachMainCell(matrix, [&](const v1::Row& row, const v1::Cell& cell) {
    totals[cell.platform()].Add(row, cell);
  });
  output::TextTable table{.columns = Totals::Columns(
                              {{"Platform"}, {"Operating System"}, {"Bit"}, {"Processor Name"}})};
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    const v1::Facts& facts = matrix.platforms(at).facts();
    table.rows.push_back(totals[at].Cells({{NameOf(matrix.platforms(at))},
                                           {results::SystemOf(facts)},
                                           {results::Capitalised(facts.arch())},
                                           {facts.processor()}}));
  }
  page.Heading("Summary");
  page.Table(table);
  std::vector<std::string> lines = WorseInOtherMetrics(matrix);
  lines.insert(lines.begin(), {"worse: " + Tail(matrix, v1::VERDICT_SLOWER),
                               "better: " + Tail(matrix, v1::VERDICT_FASTER)});
  if (const int doubtful = CountForGate({&matrix, 1}).doubtful; doubtful > 0)
    lines.push_back(absl::StrCat("perhaps worse, but inconclusive: ", doubtful));
  page.List(lines);
}

void WriteBreakdown(const v1::Matrix& matrix, output::Page& page) {
  WriteGroups(
      matrix, "Architecture", [](const v1::Row&, const v1::Facts& facts) { return facts.arch(); },
      page);
  WriteGroups(
      matrix, "Operating System",
      [](const v1::Row&, const v1::Facts& facts) { return results::SystemOf(facts); }, page);
  WriteGroups(
      matrix, "Namespace",
      [](const v1::Row& row, const v1::Facts&) { return NamespaceOf(row.subject().benchmark()); },
      page);
}

std::string NamespaceOf(const std::string& benchmark) {
  constexpr size_t kNone = std::string::npos;
  std::string name = benchmark.substr(0, benchmark.find_first_of("([< "));
  if (const size_t scope = name.rfind("::"); scope != kNone) return name.substr(0, scope);
  if (const size_t go = name.find(".Benchmark");
      go != kNone && name.find('.', go + 1) >= name.find('/', go)) {
    return name.substr(0, go);
  }
  name.resize(std::min(name.size(), name.find('/')));
  const size_t method = name.rfind('.');
  if (method == kNone || method == 0) return "";
  return name.substr(0, std::min(method, name.rfind('.', method - 1)));
}

}  // namespace perflab::analyzer
