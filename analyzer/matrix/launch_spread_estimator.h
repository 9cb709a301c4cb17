#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "analyzer/matrix/cell_values.h"
#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// The spread between launches to allow for, in the cells of a launch set that have too few to show
// their own. Not for sharing between threads.
class LaunchSpreadEstimator {
 public:
  using History = std::function<std::vector<double>(const v1::Subject&)>;

  // The comparison and the launch set must outlive this.
  LaunchSpreadEstimator(const Comparison& comparison, const LaunchSet& launch_set, History history)
      : comparison_(comparison), launch_set_(launch_set), history_(std::move(history)) {}

  // From the benchmark's history, else from the other benchmarks, else from the options.
  LaunchSpread Of(const v1::Subject& subject, const CellValues& values);

 private:
  using ByMetric = std::map<std::string, std::optional<double>>;

  // From how far all benchmarks changed between the sides.
  ByMetric MarginsOfOthers() const;

  const Comparison& comparison_;
  const LaunchSet& launch_set_;
  History history_;
  std::optional<ByMetric> of_others_;  // Found when it is first needed.
};

}  // namespace perflab::analyzer
