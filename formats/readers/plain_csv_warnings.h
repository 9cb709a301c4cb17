// Warns of likely mistakes in a hand-made table. No value changes, since each of them may also be
// what its author meant.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "formats/syntax/csv_table.h"
#include "formats/syntax/lookalike_names.h"
#include "formats/syntax/source.h"

namespace perflab::formats::plain_csv {

class Warnings {
 public:
  // `read` are the columns that the reader uses. The source and table must outlive this.
  Warnings(Source& source, const CsvTable& table, std::span<const CsvTable::Column> read);

  // Takes each sample in the file's order. `value` is as written, and `measurement` counts from 0.
  void ObserveSample(size_t row, size_t measurement, double value);

 private:
  void CheckSpelling(size_t row, CsvTable::Column column, LookalikeNames& seen);
  void CheckPooling(size_t row, size_t earlier);
  void CheckTotal(size_t row, double value);

  Source& source_;
  const CsvTable& table_;
  const CsvTable::Column benchmark_ = table_.Find("benchmark");
  const CsvTable::Column metric_ = table_.Find("metric");
  const CsvTable::Column launch_ = table_.Find("launch");
  std::vector<size_t> unread_;  // Columns that may hold a parameter, and drew no warning yet.
  std::vector<std::optional<size_t>> last_rows_;  // Of each measurement.
  LookalikeNames benchmarks_;
  LookalikeNames metrics_;
  double sum_ = 0;
};

}  // namespace perflab::formats::plain_csv
