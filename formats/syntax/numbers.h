// Numbers as programs write them, and as people and spreadsheets do.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

// All of `text` as a decimal number, with NaN and Infinity in any letter case.
std::optional<double> ParseNumber(absl::string_view text);

// Without the spaces around it, no-break spaces included.
absl::string_view TrimSpaces(absl::string_view text);

struct Quantity {
  double value = 0;
  absl::string_view unit;  // Whatever followed the number.
};

// Reads the cells of a table, which may have decimal commas and thousands separators. "1,234" and
// "1.234" can be read two ways, so every cell is shown to Observe before any is parsed.
class NumberStyle {
 public:
  // `delimiter` is that of the table.
  explicit NumberStyle(char delimiter) : delimiter_(delimiter) {}

  // For a table whose writer is known to use decimal points unless its cells show otherwise.
  static NumberStyle PreferringPoints();

  void Observe(absl::string_view cell);

  // Fails the source if the cell has no number, or one that stays ambiguous.
  Quantity Parse(absl::string_view cell, Source& source, Location location);

 private:
  // The decimal mark for an ambiguous number with this separator, if the table shows which it is.
  std::optional<char> ChooseDecimalMark(char separator, absl::string_view cell, Source& source,
                                        Location location);

  char delimiter_;
  bool prefers_points_ = false;
  bool saw_decimal_point_ = false;
  bool saw_decimal_comma_ = false;
};

}  // namespace perflab::formats
