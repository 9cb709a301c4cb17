#pragma once

#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Judges every cell, and puts rows and platforms in order. No I/O.
v1::Matrix BuildMatrix(Comparison comparison);

// A running geometric mean of the ratios that belong in one.
class GeometricMean {
 public:
  void Add(const v1::Row& row, const v1::Cell& cell);

  uint32_t count() const { return count_; }
  std::optional<double> value() const;

 private:
  double sum_of_logs_ = 0;
  uint32_t count_ = 0;
};

}  // namespace perflab::analyzer
