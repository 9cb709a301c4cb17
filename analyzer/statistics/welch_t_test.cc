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
  const double standard_error =
      std::sqrt(before.variance / before.count + after.variance / after.count);
  const double degrees_of_freedom = before.count + after.count - 2;
  return {.t = distance / standard_error,
          .critical = StudentQuantile(kLowerTail, degrees_of_freedom),
          .relative_change = distance / before.mean};
}

}  // namespace perflab::statistics
