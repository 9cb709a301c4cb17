#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analyzer/matrix/cell_values.h"
#include "model/pacer.h"

namespace perflab::analyzer {

// What all benchmarks of a job are judged by.
struct JobCriteria {
  v1::MatrixOptions options;  // Complete.
  uint32_t arms = 0;
  bool recheck = false;
  std::map<uint32_t, v1::Subject> subjects;
};

// One metric of one arm, against the first arm.
struct MetricComparison {
  const v1::Subject* subject = nullptr;
  uint32_t arm = 0;
  CellValues values;
};

// One launch, as far as it concerns one benchmark.
struct BenchmarkLaunch {
  const v1::Launch* launch = nullptr;
  std::vector<const v1::Measurement*> measurements;
};

// The launches of one listed benchmark in one job. They must outlive it.
class BenchmarkRounds {
 public:
  void Add(BenchmarkLaunch added);

  std::span<const BenchmarkLaunch> launches() const { return launches_; }

  // True once a launch of it alone has given nothing.
  bool has_failed() const { return has_failed_; }
  // True once it has failed, or has been lost along with its batch.
  bool needs_own_launches() const { return needs_own_launches_; }
  uint32_t next_round() const { return next_round_; }

  // In the order in which they were last used. Checks and rechecks are left out.
  std::vector<v1::Method> Methods() const;
  v1::Method LastBackToBack() const;

  struct Count {
    uint32_t launched = 0;
    uint32_t whole = 0;  // With values of every arm that has any.
    absl::Duration spent;
  };
  Count CountRounds(const v1::Method& method, bool recheck = false) const;

  // Of the metrics for which a benchmark may get more rounds.
  std::vector<MetricComparison> Comparisons(const JobCriteria& criteria, const v1::Method& method,
                                            bool recheck = false) const;

 private:
  std::vector<BenchmarkLaunch> launches_;
  bool has_failed_ = false;
  bool needs_own_launches_ = false;
  uint32_t next_round_ = 0;
};

// One benchmark, with all that its pacing depends on.
struct PacedBenchmark {
  const BenchmarkRounds& rounds;
  const JobCriteria& criteria;
  const model::PacedSuite& suite;
  const std::string& listed;
  bool may_join_shared = false;  // Others of its suite are about to be launched at once.
};

// The median of a launch's values of one metric.
double ValueOf(const v1::Launch& launch, const v1::Measurement& measurement);

// The robust standard deviation of a round's log ratio. Empty without two rounds that have one.
std::optional<double> SpreadOf(const CellValues& values);

}  // namespace perflab::analyzer
