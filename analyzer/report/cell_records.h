#pragma once

#include <span>

#include "common/output/sheet.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Writes cells as rows of CSV or JSON.
class RecordWriter {
 public:
  // `moments` adds the joined table's columns, and `more` names those of the caller's own.
  RecordWriter(bool moments, output::Destination destination,
               const std::vector<std::string>& more = {});

  // Each cell of a row. The caller's columns that `more` does not reach are empty.
  void Add(const v1::Matrix& matrix, const v1::Row& row, std::span<const output::Field> more = {});

  // Must be called last.
  void Finish() { sheet_.Finish(); }

 private:
  bool moments_;
  std::vector<output::Field>
      fields_;  // Filled again for each cell, so that strings keep their memory.
  output::Sheet sheet_;
};

// Every cell.
void WriteRecords(std::span<const v1::Matrix> matrices, bool moments,
                  output::Destination destination);

}  // namespace perflab::analyzer
