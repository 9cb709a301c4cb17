#include "analyzer/statistics/welch_t_test.h"

#include <cmath>

#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/distributions.h"

namespace perflab::statistics {

Moments MomentsOf(std::span<const double> values) {
  return {Mean(values), std::pow(StandardDeviation(values), 2), static_cast<double>(values.size())};
}

TTestResult WelchTTest(const Moments& before, const Moments& after) {
  constexpr double kLowerTail = 0.025;
  const double distance = before.mean - after.mean;
  return {distance / std::sqrt(before.variance / before.count + after.variance / after.count),
          StudentQuantile(kLowerTail, before.count + after.count - 2), distance / before.mean};
}

}  // namespace perflab::statistics
