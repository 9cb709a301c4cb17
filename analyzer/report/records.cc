#include "analyzer/report/records.h"

#include "analyzer/report/cell_text.h"
#include "common/results/runs.h"
#include "common/results/words.h"

namespace perflab::analyzer {
namespace {

using output::Value;
using output::ValueIf;
using Record = std::vector<std::pair<std::string, Value>>;

Record RecordOf(const v1::Matrix& matrix, const v1::Row& row, const v1::Platform& platform,
                const v1::Cell& cell) {
  const bool counted = cell.basis() != v1::BASIS_UNSPECIFIED;
  return {
      {"benchmark", row.subject().benchmark()},
      {"metric", row.subject().metric()},
      {"unit", row.subject().unit()},
      {"machine", platform.machine()},
      {"configuration", platform.configuration()},
      {"os", platform.facts().os()},
      {"arch", platform.facts().arch()},
      {"processor", platform.facts().processor()},
      {"verdict", results::Capitalised(results::WordOf(cell.verdict()))},
      {"inconclusive", cell.inconclusive()},
      {"status", results::WordOf(cell.status())},
      {"basis", results::WordOf(cell.basis())},
      {"base", ValueIf(cell.has_base(), cell.base())},
      {"diff", ValueIf(cell.has_diff(), cell.diff())},
      {"ratio", ValueIf(cell.has_ratio(), cell.ratio())},
      {"ratio_low", ValueIf(cell.has_ratio_low(), cell.ratio_low())},
      {"ratio_high", ValueIf(cell.has_ratio_high(), cell.ratio_high())},
      {"p_value", ValueIf(cell.has_p_value(), cell.p_value())},
      {"base_count", ValueIf(counted, uint64_t{cell.base_count()})},
      {"diff_count", ValueIf(counted, uint64_t{cell.diff_count()})},
      {"allocation_change", ValueIf(cell.has_allocation_change(), cell.allocation_change())},
      {"disturbed", uint64_t{cell.disturbed()}},
      {"modality", ModalityText(cell)},
      {"direction", results::WordOf(row.subject().direction())},
      {"os_version", platform.facts().os_version()},
      {"base_name", results::ShortName(matrix.base())},
      {"diff_name", results::ShortName(matrix.diff())},
      {"geometric_mean", ValueIf(platform.has_geometric_mean(), platform.geometric_mean())},
      {"scope", row.scope()},
      {"message", cell.message()},
      {"rechecked", cell.rechecked()},
  };
}

void AddMoments(const v1::Cell& cell, Record& record) {
  for (const auto& [side, summary] :
       {std::pair(std::string("base_"), &cell.base_distribution().summary()),
        std::pair(std::string("diff_"), &cell.diff_distribution().summary())}) {
    record.emplace_back(side + "mean", ValueIf(summary->has_mean(), summary->mean()));
    record.emplace_back(side + "error", ValueIf(summary->has_error(), summary->error()));
    record.emplace_back(side + "stddev", ValueIf(summary->has_stddev(), summary->stddev()));
    record.emplace_back(side + "min", ValueIf(summary->has_min(), summary->min()));
    record.emplace_back(side + "max", ValueIf(summary->has_max(), summary->max()));
  }
  const std::optional<MeanRatio> ratio = MeanRatioOf(cell);
  record.emplace_back("mean_ratio", ratio ? Value(ratio->ratio) : Value());
  record.emplace_back("mean_ratio_sd",
                      ratio && ratio->deviation ? Value(*ratio->deviation) : Value());
}

}  // namespace

void WriteRecords(std::span<const v1::Matrix> matrices, bool moments,
                  output::Destination destination) {
  Record blank = RecordOf({}, {}, {}, {});
  if (moments) AddMoments({}, blank);
  std::vector<output::Column> columns;
  for (const auto& [key, value] : blank) columns.push_back({.key = key});
  output::Sheet sheet(destination, std::move(columns));
  for (const v1::Matrix& matrix : matrices) {
    for (const v1::Row& row : matrix.rows()) {
      for (const v1::Cell& cell : row.cells()) {
        Record record =
            RecordOf(matrix, row, matrix.platforms(static_cast<int>(cell.platform())), cell);
        if (moments) AddMoments(cell, record);
        std::vector<output::Field> fields;
        for (auto& [key, value] : record) fields.push_back({std::move(value)});
        sheet.Add(fields);
      }
    }
  }
  sheet.Finish();
}

}  // namespace perflab::analyzer
