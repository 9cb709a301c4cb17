#include "analyzer/statistics/distributions.h"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

namespace perflab::statistics {
namespace {

std::vector<double> Cumulative(std::vector<uint64_t> ways) {
  std::partial_sum(ways.begin(), ways.end(), ways.begin());
  std::vector<double> chances;
  chances.reserve(ways.size());
  for (const uint64_t so_far : ways) {
    chances.push_back(static_cast<double>(so_far) / static_cast<double>(ways.back()));
  }
  return chances;
}

}  // namespace

double NormalCdf(double z) { return cdf(boost::math::normal(), z); }

double NormalQuantile(double probability) { return quantile(boost::math::normal(), probability); }

double StudentQuantile(double probability, double degrees_of_freedom) {
  // It takes several microseconds, and the cells of a matrix mostly ask the same.
  thread_local std::pair<double, double> asked;
  thread_local double answer = 0;
  if (asked != std::pair(probability, degrees_of_freedom)) {
    answer = quantile(boost::math::students_t(degrees_of_freedom), probability);
    asked = {probability, degrees_of_freedom};
  }
  return answer;
}

std::span<const double> SignedRankCdf(size_t pairs) {
  thread_local std::map<size_t, std::vector<double>> tables;
  std::vector<double>& table = tables[pairs];
  if (!table.empty()) return table;
  // How many subsets of the ranks have each sum.
  std::vector<uint64_t> ways(pairs * (pairs + 1) / 2 + 1);
  ways[0] = 1;
  for (size_t rank = 1; rank <= pairs; ++rank) {
    for (size_t sum = ways.size() - 1; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  table = Cumulative(std::move(ways));
  return table;
}

std::span<const double> RankSumCdf(size_t first, size_t second) {
  thread_local std::map<std::pair<size_t, size_t>, std::vector<double>> tables;
  std::vector<double>& table = tables[std::minmax(first, second)];
  if (!table.empty()) return table;
  // The counts are the coefficients of a Gaussian binomial. Steps may wrap around; results fit.
  std::vector<uint64_t> ways(first * second + 1);
  ways[0] = 1;
  for (size_t step = 1; step <= first; ++step) {
    for (size_t u = ways.size() - 1; u >= second + step; --u) ways[u] -= ways[u - second - step];
    for (size_t u = step; u < ways.size(); ++u) ways[u] += ways[u - step];
  }
  table = Cumulative(std::move(ways));
  return table;
}

double FairBinomialCdf(size_t successes, size_t trials) {
  return cdf(boost::math::binomial(static_cast<double>(trials)), static_cast<double>(successes));
}

}  // namespace perflab::statistics
