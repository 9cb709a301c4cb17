#include "analyzer/report/cell_records.h"

#include <algorithm>

#include "analyzer/report/cell_text.h"
#include "model/display_text.h"
#include "model/measuring_method.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

using output::Value;
using output::ValueIf;

// Calls `put` with the key and the value of each column, in order.
template <typename Put>
void PutCell(const v1::Matrix& matrix, const v1::Row& row, const v1::Platform& platform,
             const v1::Cell& cell, Put put) {
  const bool counted = cell.basis() != v1::BASIS_UNSPECIFIED;
  put("benchmark", (cell.has_own_subject() ? cell.own_subject() : row.subject()).benchmark());
  put("metric", row.subject().metric());
  put("unit", row.subject().unit());
  put("machine", platform.machine());
  put("configuration", platform.configuration());
  put("os", platform.facts().os());
  put("arch", platform.facts().arch());
  put("processor", platform.facts().processor());
  put("verdict", model::Capitalised(model::EnumText(cell.verdict())));
  put("inconclusive", cell.inconclusive());
  put("status", model::EnumText(cell.status()));
  put("basis", model::EnumText(cell.basis()));
  put("base", ValueIf(cell.has_base(), cell.base()));
  put("diff", ValueIf(cell.has_diff(), cell.diff()));
  put("ratio", ValueIf(cell.has_ratio(), cell.ratio()));
  put("ratio_low", ValueIf(cell.has_ratio_low(), cell.ratio_low()));
  put("ratio_high", ValueIf(cell.has_ratio_high(), cell.ratio_high()));
  put("p_value", ValueIf(cell.has_p_value(), cell.p_value()));
  put("base_count", ValueIf(counted, uint64_t{cell.base_count()}));
  put("diff_count", ValueIf(counted, uint64_t{cell.diff_count()}));
  put("allocation_change", ValueIf(cell.has_allocation_change(), cell.allocation_change()));
  put("disturbed", uint64_t{cell.disturbed()});
  put("modality", ModalityText(cell));
  put("direction", model::EnumText(row.subject().direction()));
  put("os_version", platform.facts().os_version());
  put("base_name", model::ShortName(matrix.base()));
  put("diff_name", model::ShortName(matrix.diff()));
  put("geometric_mean", ValueIf(platform.has_geometric_mean(), platform.geometric_mean()));
  put("scope", row.scope());
  put("message", cell.message());
  put("rechecked", cell.rechecked());
  put("method", model::MethodText(cell.method()));
  put("at_once", cell.method().at_once());
  put("launch_spread",
      ValueIf(cell.spread_source() != v1::SPREAD_SOURCE_UNSPECIFIED, cell.launch_spread()));
  put("spread_source", model::EnumText(cell.spread_source()));
  put("diff_benchmark", cell.diff_benchmark());
  put("mean_metric", platform.mean_metric());
}

template <typename Put>
void PutMoments(const v1::Cell& cell, Put put) {
  for (const auto& [side, summary] :
       {std::pair(std::string("base_"), &cell.base_distribution().summary()),
        std::pair(std::string("diff_"), &cell.diff_distribution().summary())}) {
    put(side + "mean", ValueIf(summary->has_mean(), summary->mean()));
    put(side + "error", ValueIf(summary->has_error(), summary->error()));
    put(side + "stddev", ValueIf(summary->has_stddev(), summary->stddev()));
    put(side + "min", ValueIf(summary->has_min(), summary->min()));
    put(side + "max", ValueIf(summary->has_max(), summary->max()));
  }
  const std::optional<MeanRatio> ratio = MeanRatioOf(cell);
  put("mean_ratio", ratio ? Value(ratio->ratio) : Value());
  put("mean_ratio_sd", ratio && ratio->deviation ? Value(*ratio->deviation) : Value());
}

std::vector<output::Column> RecordColumns(bool moments, const std::vector<std::string>& more) {
  std::vector<output::Column> columns;
  const auto name = [&](const std::string& key, const Value&) { columns.push_back({.key = key}); };
  PutCell({}, {}, {}, {}, name);
  if (moments) PutMoments({}, name);
  for (const std::string& key : more) name(key, {});
  return columns;
}

}  // namespace

RecordWriter::RecordWriter(bool moments, output::Destination destination,
                           const std::vector<std::string>& more)
    : moments_(moments),
      fields_(RecordColumns(moments, more).size()),
      sheet_(destination, RecordColumns(moments, more)) {}

void RecordWriter::Add(const v1::Matrix& matrix, const v1::Row& row,
                       std::span<const output::Field> more) {
  for (const v1::Cell& cell : row.cells()) {
    auto next = fields_.begin();
    const auto fill = [&](const auto& /*key*/, const auto& value) { (next++)->value = value; };
    PutCell(matrix, row, matrix.platforms(static_cast<int>(cell.platform())), cell, fill);
    if (moments_) PutMoments(cell, fill);
    std::fill(std::ranges::copy(more, next).out, fields_.end(), output::Field());
    sheet_.Add(fields_);
  }
}

void WriteRecords(std::span<const v1::Matrix> matrices, bool moments,
                  output::Destination destination) {
  RecordWriter writer(moments, destination);
  for (const v1::Matrix& matrix : matrices) {
    for (const v1::Row& row : matrix.rows()) writer.Add(matrix, row);
  }
  writer.Finish();
}

}  // namespace perflab::analyzer
