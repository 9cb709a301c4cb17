#include "analyzer/report/matrix_tables.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/str_cat.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/text_histogram.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "config/settings.h"
#include "formats/core/result.h"
#include "model/display_text.h"
#include "model/instruction_counts.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

using output::Text;

constexpr output::Align kLeft = output::Align::kLeft;
constexpr output::Align kRight = output::Align::kRight;
constexpr size_t kLongestName = 80;

// Some metrics follow from the time or the allocation, and are worth a row only if they disagree.
// A server's requests overlap, so their rate does not follow from their latency.
bool IsDerived(const v1::Subject& subject) {
  constexpr auto kDerived = std::to_array<absl::string_view>(
      {formats::kCpuTime, formats::kThroughput, "bytes_per_second", "items_per_second",
       formats::kGen0, formats::kGen1, formats::kGen2});
  return std::ranges::count(kDerived, subject.metric()) > 0 && subject.unit() != "req/s";
}

bool AddsToMainCell(const v1::Subject& subject, const v1::Cell& cell, const v1::Cell& main) {
  // As when a benchmark's unit has changed.
  if ((main.status() == v1::STATUS_REMOVED && cell.status() == v1::STATUS_ADDED) ||
      (main.status() == v1::STATUS_ADDED && cell.status() == v1::STATUS_REMOVED))
    return true;
  if (cell.status() != v1::STATUS_OK || subject.direction() == v1::DIRECTION_UNSPECIFIED)
    return false;
  if (cell.verdict() == v1::VERDICT_SLOWER || cell.verdict() == v1::VERDICT_FASTER)
    return !IsDerived(subject) || main.verdict() != cell.verdict() || &main == &cell;
  // The main row has the change in allocation.
  return !IsDerived(subject) && !cell.exact() &&
         (subject.metric() != formats::kAllocated || cell.inconclusive());
}

// Cells' messages, of which many alike are given once.
class CellMessages {
 public:
  void Add(const std::string& title, const v1::Cell& cell) {
    if (cell.message().empty() || cell.identical()) return;
    ++counts_[cell.message()];
    all_.emplace_back(title, cell.message());
  }

  std::vector<std::string> Lines() && {
    constexpr int kMostListedSeparately = 4;
    std::vector<std::string> lines;
    for (const auto& [title, message] : all_) {
      int& count = counts_[message];
      if (count == 0) continue;
      if (count <= kMostListedSeparately) {
        lines.push_back(absl::StrCat(title, ": ", message));
      } else {
        lines.push_back(absl::StrCat(title, " and ", count - 1, " more: ", message));
        count = 0;
      }
    }
    return lines;
  }

 private:
  std::vector<std::pair<std::string, std::string>> all_;
  std::map<std::string, int> counts_;
};

std::vector<output::TextColumn> CellColumns() {
  return {{"Result"},
          {"Ratio", kRight, true},
          {"95% Interval", kRight},
          {"Base", kRight},
          {"Diff", kRight},
          {"Alloc Delta", kRight},
          {"Modality"},
          {"Basis"},
          {"Disturbed", kRight}};
}

std::vector<Text> CellTexts(const v1::Row& row, const v1::Cell& cell, const TableOptions& options) {
  const auto value = [&](bool present, double amount) {
    return Text{present && !options.ratio_only ? output::QuantityText(amount, row.subject().unit())
                                               : ""};
  };
  return {ResultText(row.subject(), cell),
          {cell.has_ratio() ? output::RatioText(cell.ratio()) : "-"},
          {IntervalText(cell)},
          value(cell.has_base(), cell.base()),
          value(cell.has_diff(), cell.diff()),
          {AllocationText(cell)},
          {ModalityText(cell)},
          {BasisText(cell)},
          {cell.disturbed() > 0 ? std::to_string(cell.disturbed()) : ""}};
}

void WriteHistograms(const v1::Matrix& matrix, const v1::Row& row, output::Page& page) {
  for (const v1::Cell& cell : row.cells()) {
    const std::string platform = DisplayNameOf(matrix.platforms(static_cast<int>(cell.platform())));
    const std::string title =
        absl::StrCat(TitleOf(row.subject()), platform.empty() ? "" : " on ", platform);
    WriteHistogram(title + ", base", row.subject(), cell.base_distribution(), page);
    WriteHistogram(title + ", diff", row.subject(), cell.diff_distribution(), page);
  }
}

// A table for each benchmark, with a row for each platform.
void WriteTablesByBenchmark(const v1::Matrix& matrix, const TableOptions& options,
                            output::Page& page) {
  std::vector<output::TextColumn> columns = CellColumns();
  for (const char* title : {"Operating System", "Bit", "Processor Name", "Platform"})
    columns.push_back({title, kLeft, true});
  std::vector<std::vector<Text>> platforms;
  for (const v1::Platform& platform : matrix.platforms()) {
    const v1::Facts& facts = platform.facts();
    platforms.push_back({{model::OsTextOf(facts)},
                         {model::Capitalised(facts.arch())},
                         {facts.processor().empty() ? "Unknown processor" : facts.processor()},
                         {DisplayNameOf(platform)}});
  }
  const std::vector<const v1::Row*> rows = RowsWorthShowing(matrix);
  page.Sections(rows.size(), [&](size_t at, output::Page& section) {
    const v1::Row& row = *rows[at];
    output::TextTable table{.columns = columns};
    CellMessages messages;
    for (const v1::Cell& cell : row.cells()) {
      const std::vector<Text>& platform = platforms[cell.platform()];
      std::vector<Text>& texts = table.rows.emplace_back(CellTexts(row, cell, options));
      texts.insert(texts.end(), platform.begin(), platform.end());
      messages.Add(platform.back().text, cell);
    }
    section.Heading(absl::StrCat(TitleOf(row.subject()), ": ", row.scope()));
    section.Table(table);
    section.List(std::move(messages).Lines());
    if (options.histograms) WriteHistograms(matrix, row, section);
  });
}

// One table, with a row for each benchmark. For a matrix of one platform.
void WriteOnePlatformTable(const v1::Matrix& matrix, const TableOptions& options,
                           output::Page& page) {
  output::TextTable table{.columns = CellColumns()};
  table.columns.insert(table.columns.begin(), {"Benchmark"});
  CellMessages messages;
  const std::vector<const v1::Row*> rows = RowsWorthShowing(matrix);
  for (const v1::Row* row : rows) {
    const v1::Cell& cell = row->cells(0);
    const std::string title = options.full_names
                                  ? TitleOf(row->subject())
                                  : ElideMiddle(TitleOf(row->subject()), kLongestName);
    std::vector<Text>& texts = table.rows.emplace_back(CellTexts(*row, cell, options));
    texts.insert(texts.begin(), {title});
    messages.Add(title, cell);
  }
  if (!rows.empty()) page.Table(table);
  page.List(std::move(messages).Lines());
  if (!options.histograms) return;
  for (const v1::Row* row : rows) WriteHistograms(matrix, *row, page);
}

}  // namespace

std::vector<const v1::Row*> RowsWorthShowing(const v1::Matrix& matrix) {
  std::vector<const v1::Row*> rows;
  std::map<uint32_t, const v1::Cell*> main_cells;
  for (const v1::Row& row : matrix.rows()) {
    bool shown = row.main() || !matrix.options().metrics().empty();
    if (row.main()) main_cells.clear();
    for (const v1::Cell& cell : row.cells()) {
      const v1::Cell& main = *main_cells.try_emplace(cell.platform(), &cell).first->second;
      shown = shown || AddsToMainCell(row.subject(), cell, main);
    }
    if (shown) rows.push_back(&row);
  }
  return rows;
}

std::string ArmDescription(const v1::Arm& arm) {
  const v1::Revision& revision = arm.revision();
  if (revision.kind() != v1::Revision::KIND_COMMIT || revision.subject().empty()) {
    return model::ShortName(arm);
  }
  const bool named = !revision.tagged() && !revision.id().starts_with(revision.name());
  return absl::StrCat(named ? revision.name() + ", " : "", model::ShortName(arm), " ",
                      text::Quoted(revision.subject()));
}

std::string RatioLegend(const v1::Matrix& matrix) {
  const v1::Threshold& threshold = matrix.options().threshold();
  const bool has_instructions =
      std::ranges::any_of(matrix.rows(), model::IsInstructionCount, &v1::Row::subject);
  const std::vector<const v1::Row*> rows = RowsWorthShowing(matrix);
  const auto sizes = std::ranges::count_if(rows, model::IsSize, &v1::Row::subject);
  std::string ratio = "the diff's speed over the base's";
  if (sizes > 0) {
    ratio = absl::StrCat(sizes == std::ssize(rows) ? "" : ratio + ", or ",
                         "the base's size over the diff's");
  }
  std::string thresholds = threshold.has_relative() ? absl::StrCat(100 * threshold.relative(), "%")
                                                    : output::QuantityText(threshold.nanoseconds(),
                                                                           formats::kNanoseconds);
  if (has_instructions && (threshold.is_default() || !threshold.has_relative()))
    absl::StrAppend(&thresholds, ", and ", 100 * config::kDefaultInstructionThreshold,
                    "% for instructions");
  return absl::StrCat("Ratio is ", ratio, ": under 1 is worse. Threshold: ", thresholds, ".");
}

void WriteLegend(const v1::Matrix& matrix, output::Page& page) {
  page.List({"Base: " + ArmDescription(matrix.base()), "Diff: " + ArmDescription(matrix.diff()),
             RatioLegend(matrix)});
}

void WriteValuesTable(const v1::Matrix& matrix, output::Page& page) {
  output::TextTable table{.columns = {{"Benchmark"},
                                      {"Platform"},
                                      {"Median", kRight},
                                      {"Samples", kRight},
                                      {"Result"},
                                      {"Cause"}}};
  for (const v1::Row* row : RowsWorthShowing(matrix)) {
    for (const v1::Cell& cell : row->cells()) {
      table.rows.push_back(
          {{TitleOf(row->subject())},
           {DisplayNameOf(matrix.platforms(static_cast<int>(cell.platform())))},
           {cell.has_diff() ? output::QuantityText(cell.diff(), row->subject().unit()) : ""},
           {cell.has_diff() ? absl::StrCat(cell.diff_distribution().samples()) : ""},
           cell.status() == v1::STATUS_OK ? Text() : ResultText(row->subject(), cell),
           {cell.message()}});
    }
  }
  page.Heading("Measured " + ArmDescription(matrix.diff()));
  page.Table(table);
}

void WriteCellTables(const v1::Matrix& matrix, const TableOptions& options, output::Page& page) {
  if (!matrix.has_base()) return WriteValuesTable(matrix, page);
  if (matrix.platforms_size() == 1) return WriteOnePlatformTable(matrix, options, page);
  WriteTablesByBenchmark(matrix, options, page);
}

}  // namespace perflab::analyzer
