#include "formats/core/value_columns.h"

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "common/text/escape.h"
#include "formats/core/metric_names.h"

namespace perflab::formats {
namespace {

// In the order of their enums.
constexpr auto kDirections = std::to_array<absl::string_view>({"lower", "higher", "unknown"});
constexpr auto kStatuses = std::to_array<absl::string_view>({"ok", "failed", "skipped"});

absl::string_view StandardSpelling(absl::string_view metric) {
  for (const absl::string_view shared :
       {kTime, kCpuTime, kThroughput, kAllocated, kAllocations, kPeakMemory, kGen0, kGen1, kGen2}) {
    if (absl::EqualsIgnoreCase(metric, shared)) return shared;
  }
  return metric;
}

bool IsTimeMetric(absl::string_view metric) { return metric == kTime || metric == kCpuTime; }

}  // namespace

ValueColumns::ValueColumns(Source& source, const CsvTable& table) : source_(source), table_(table) {
  for (size_t row = 0; row < table.row_count(); ++row) numbers_.Observe(table.Cell(row, value_));
}

absl::string_view ValueColumns::Text(size_t row, Column column) const {
  return text::WithoutFormulaGuard(table_.Cell(row, column));
}

std::optional<size_t> ValueColumns::Choice(size_t row, Column column,
                                           std::span<const absl::string_view> words) {
  const absl::string_view word = Word(row, column);
  if (word.empty()) return std::nullopt;
  for (size_t at = 0; at < words.size(); ++at) {
    if (absl::EqualsIgnoreCase(word, words[at])) return at;
  }
  source_.Fail(table_.LocationOf(row), "the ", text::Printable(table_.column_names()[*column]), " ",
               text::Quoted(word), " should be one of ", absl::StrJoin(words, ", "));
  return std::nullopt;
}

Outcome ValueColumns::OutcomeOf(size_t row) {
  return static_cast<Outcome>(Choice(row, status_, kStatuses).value_or(0));
}

ValueColumns::RowValue ValueColumns::Read(size_t row, bool has_value) {
  const Quantity quantity =
      has_value ? numbers_.Parse(table_.Cell(row, value_), source_, table_.LocationOf(row))
                : Quantity{};
  const absl::string_view metric = StandardSpelling(Word(row, metric_));
  return {metric,
          UnitOf(row, metric, quantity.unit.empty() ? header_unit_ : quantity.unit, has_value),
          quantity.value};
}

void ValueColumns::Finish() {
  if (without_unit_ && saw_scaled_unit_) {
    source_.Fail(*without_unit_, "the value has no unit, while others in the file do; add one");
  }
}

const Unit& ValueColumns::Normalised(absl::string_view written) {
  const auto [found, added] = units_.try_emplace(written);
  if (added) found->second = NormaliseUnit(written);
  return found->second;
}

Unit ValueColumns::UnitOf(size_t row, absl::string_view metric, absl::string_view after_number,
                          bool has_value) {
  const Location location = table_.LocationOf(row);
  const absl::string_view written = Word(row, unit_).empty() ? after_number : Word(row, unit_);
  Unit unit = Normalised(written);
  if (!after_number.empty() && (Normalised(after_number).name != unit.name ||
                                Normalised(after_number).scale != unit.scale)) {
    source_.Fail(location, "the value is in ", text::Quoted(after_number),
                 " but the unit column says ", text::Quoted(written), "; keep one");
  }
  saw_scaled_unit_ |= unit.scale != 1;
  if (written.empty()) {
    if (metric.empty() || IsTimeMetric(metric)) unit.name = std::string(kNanoseconds);
    if (metric == kAllocated || metric == kPeakMemory) unit.name = std::string(kBytes);
    if (has_value && !unit.name.empty() && !without_unit_) without_unit_ = location;
  }
  if (IsTimeMetric(metric) && unit.name != kNanoseconds) {
    source_.Fail(location, text::Quoted(written), " is not a unit of time; use ns, us, ms or s");
  }
  if (metric == kThroughput || DirectionByName(metric, unit.name) == Direction::kHigherIsBetter)
    unit.direction = Direction::kHigherIsBetter;
  if (const auto stated = Choice(row, direction_, kDirections)) {
    unit.direction = static_cast<Direction>(*stated);
  }
  return unit;
}

}  // namespace perflab::formats
