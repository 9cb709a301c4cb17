#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "analyzer/matrix/comparison.h"
#include "analyzer/matrix/cell_values.h"

namespace perflab::analyzer {

// The spread between launches to allow for, in the cells of a trial that have too few to show
// their own. Not for sharing between threads.
class LaunchSpreads {
 public:
  using History = std::function<std::vector<double>(const v1::Subject&)>;

  // The comparison and the trial must outlive this.
  LaunchSpreads(const Comparison& comparison, const LaunchSet& trial, History history)
      : comparison_(comparison), trial_(trial), history_(std::move(history)) {}

  LaunchSpread Of(const v1::Subject& subject, const Evidence& evidence);

 private:
  using ByMetric = std::map<std::string, std::optional<double>>;

  ByMetric ReachesOfOthers() const;

  const Comparison& comparison_;
  const LaunchSet& trial_;
  History history_;
  std::optional<ByMetric> of_others_;  // Found when it is first needed.
};

}  // namespace perflab::analyzer
