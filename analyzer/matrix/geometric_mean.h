// Geometric means of ratios, each of one metric.
#pragma once

#include <optional>
#include <string>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// What a matrix's means are of.
struct MeanKind {
  bool Includes(const v1::Row& row) const;

  std::string metric;  // Empty if nothing has a ratio.
  bool sizes = false;
};

// `time` if any benchmark has a ratio in it, else the main metric that the most benchmarks have.
// That is a size only if there is nothing else.
MeanKind MeanKindOf(const v1::Matrix& matrix);

// A running geometric mean of the ratios that belong in one.
class GeometricMean {
 public:
  explicit GeometricMean(MeanKind kind) : kind_(std::move(kind)) {}

  void Add(const v1::Row& row, const v1::Cell& cell);

  uint32_t count() const { return count_; }
  std::optional<double> value() const;

 private:
  MeanKind kind_;
  double sum_of_logs_ = 0;
  uint32_t count_ = 0;
};

// Sets each platform's mean from the matrix's rows.
void SetGeometricMeans(v1::Matrix& matrix);

}  // namespace perflab::analyzer
