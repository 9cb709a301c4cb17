#pragma once

#include <deque>
#include <map>
#include <string>

#include "analyzer/matrix/comparison.h"
#include "formats/core/result.h"
#include "model/benchmark_metric_table.h"

namespace perflab::analyzer {

// Result files, held as a lab would hold them, so that both are judged by the same code. No I/O.
class FileResults {
 public:
  // `side` is any name. Each file counts as one launch, or as those that it holds.
  void Add(const std::string& machine, const std::string& side, const formats::Results& file);

  // Tells how far each benchmark's launches lie apart.
  void SetHistory(SeriesValues history) { history_ = std::move(history); }

  // Two sides on every machine. `options` is complete.
  v1::Matrix Compare(const BySide<std::string>& sides, const v1::MatrixOptions& options) const;

  // One matrix for each side after the first, which is the base of all.
  std::vector<v1::Matrix> CompareWithFirst(const std::vector<std::string>& sides,
                                           const v1::MatrixOptions& options) const;

 private:
  SeriesValues history_;
  model::BenchmarkMetricTable subjects_;
  std::map<std::string, std::map<std::string, std::deque<v1::Launch>>> by_machine_and_side_;
};

}  // namespace perflab::analyzer
