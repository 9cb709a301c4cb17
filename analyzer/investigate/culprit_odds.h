// How likely each commit of a line is to be the one that made a step. No I/O.

#pragma once

#include <map>
#include <span>
#include <vector>

namespace perflab::analyzer {

// Positions count from 0, which is the last good commit. Sizes are logarithms.
class CulpritOdds {
 public:
  // `priors` has a weight for each position from 1 on. `spread` is that of one round's size.
  CulpritOdds(std::span<const double> priors, double step, double spread);

  // Takes in the sizes that rounds of `diff` against `base` gave.
  void Observe(size_t base, size_t diff, std::span<const double> rounds);

  // Takes in values, by position, that were measured apart from each other.
  void ObserveLevels(const std::map<size_t, double>& levels);

  // Multiplies the odds of the commits after `base`, up to `diff`.
  void Scale(size_t base, size_t diff, double factor);

  // For each position, the probability that the step is there or earlier.
  std::vector<double> Cumulative() const;

 private:
  void AddLogOdds(size_t base, size_t diff, double amount);

  std::vector<double> log_odds_;  // By position.
  double step_;
  double spread_;
};

// The standard deviation of the values, as their median deviation shows it. 0 without any.
double RobustSpread(std::span<const double> values);

}  // namespace perflab::analyzer
