// The columns that plain result files and histories share: value, metric, unit, direction, status.
#pragma once

#include <optional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "formats/core/units.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {

// Faults go to the source. It and the table must outlive this object.
class ValueColumns {
 public:
  using Column = CsvTable::Column;

  struct RowValue {
    absl::string_view metric;  // Empty if the row names none.
    Unit unit;
    double value = 0;  // As written, so not yet scaled.
  };

  ValueColumns(Source& source, const CsvTable& table);

  absl::string_view Text(size_t row, Column column) const;
  absl::string_view Word(size_t row, Column column) const { return TrimSpaces(Text(row, column)); }

  // The position of the cell among `words`, or nothing for an empty cell.
  std::optional<size_t> Choice(size_t row, Column column, std::span<const absl::string_view> words);

  Outcome OutcomeOf(size_t row);
  RowValue Read(size_t row, bool has_value);

  // Fails the source if only some values have a unit. Must be called last.
  void Finish();

 private:
  const Unit& Normalised(absl::string_view written);
  Unit UnitOf(size_t row, absl::string_view metric, absl::string_view after_number, bool has_value);

  Source& source_;
  const CsvTable& table_;
  NumberStyle numbers_{table_.delimiter()};
  const Column value_ = table_.Find("value");
  const Column metric_ = table_.Find("metric");
  const Column unit_ = table_.Find("unit");
  const Column direction_ = table_.Find("direction");
  const Column status_ = table_.Find("status");
  const absl::string_view header_unit_ = table_.UnitInHeader(value_);
  absl::flat_hash_map<absl::string_view, Unit> units_;
  std::optional<Location> without_unit_;
  bool saw_scaled_unit_ = false;
};

}  // namespace perflab::formats
