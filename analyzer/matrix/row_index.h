#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// A row of the matrix, before it has cells.
struct RowHead {
  v1::Subject subject;   // Named "suite: benchmark" if several suites have that benchmark.
  std::string own_name;  // Without that suite.
  std::set<std::string> suites;
};

// Decides which rows a matrix has: one for each measured metric, and one for each failure that
// would otherwise show in none. Keeps the order in which benchmarks were measured.
class RowIndex {
 public:
  explicit RowIndex(const Comparison& comparison);

  const std::vector<RowHead>& rows() const { return rows_; }

  // Empty if the filters leave it out.
  std::optional<size_t> RowOf(const v1::Launch& launch, const v1::Measurement& measurement) const;

  // A benchmark's metrics. The suite of a file is empty.
  std::vector<size_t> RowsNamed(const std::string& benchmark, const std::string& suite) const;

  // The rows that a failed launch should have given values for.
  std::vector<size_t> RowsMissedBy(const v1::Launch& failed) const;

 private:
  using Key =
      std::pair<uint32_t, absl::string_view>;  // The subject, and its suite if that is needed.

  Key KeyOf(const v1::Launch& launch, uint32_t subject) const;
  void AddMeasured(const v1::Launch& launch);
  void AddMissed(const v1::Launch& launch);
  void AddUnmeasured(const std::string& benchmark, const std::string& suite);
  size_t Add(RowHead row);

  const Comparison& comparison_;
  std::vector<std::string> filters_;
  std::set<uint32_t> in_several_suites_;
  std::vector<RowHead> rows_;
  absl::flat_hash_map<Key, std::optional<size_t>> by_key_;
  std::unordered_map<std::string, std::vector<size_t>> by_name_;
};

}  // namespace perflab::analyzer
