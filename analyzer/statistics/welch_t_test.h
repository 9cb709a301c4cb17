// The t-check of the .NET performance lab's reports, whose readers know it.
#pragma once

#include <span>

namespace perflab::statistics {

struct Moments {
  double mean = 0;
  double variance = 0;  // Of a sample.
  double count = 0;
};

// Needs two values.
Moments MomentsOf(std::span<const double> values);

struct TTestResult {
  double t = 0;  // Welch's, of before minus after. Infinite if neither side varies.
  // Student's 2.5% quantile, with as many degrees of freedom as a pooled test would have.
  double critical = 0;
  double relative_change = 0;  // Before minus after, over before.
};

TTestResult WelchTTest(const Moments& before, const Moments& after);

}  // namespace perflab::statistics
