#include "analyzer/investigate/culprit_odds.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer {
namespace {

// A whole run can be wrong, as when its machine was disturbed, so none counts for more than 10,000
// to 1.
constexpr double kMostWeightOfRun = 4 * std::numbers::ln10;
// Results of other days also differ in what the machine was doing.
constexpr double kMostWeightOfLevels = 3 * std::numbers::ln10;
constexpr size_t kMostLevels = 400;

// Of Student's t, less a constant. Its heavy tails keep one disturbed round from deciding.
double LogDensity(double deviation, double spread) {
  constexpr double kDegrees = 3;
  return -(kDegrees + 1) / 2 * std::log1p(std::pow(deviation / spread, 2) / kDegrees);
}

}  // namespace

double RobustSpread(std::span<const double> values) {
  constexpr double kMadToStandardDeviation = 1.4826;
  if (values.empty()) return 0;
  const double centre = statistics::Median(values);
  std::vector<double> deviations;
  for (const double value : values) deviations.push_back(std::abs(value - centre));
  return kMadToStandardDeviation * statistics::Median(deviations);
}

CulpritOdds::CulpritOdds(std::span<const double> priors, double step, double spread)
    : log_odds_{-HUGE_VAL}, step_(step), spread_(spread) {
  for (const double prior : priors) log_odds_.push_back(std::log(prior));
}

void CulpritOdds::AddLogOdds(size_t base, size_t diff, double amount) {
  for (size_t at = base + 1; at <= diff; ++at) log_odds_[at] += amount;
}

void CulpritOdds::Scale(size_t base, size_t diff, double factor) {
  AddLogOdds(base, diff, std::log(factor));
}

void CulpritOdds::Observe(size_t base, size_t diff, std::span<const double> rounds) {
  double weight = 0;
  for (const double size : rounds)
    weight += LogDensity(size - step_, spread_) - LogDensity(size, spread_);
  AddLogOdds(base, diff, std::clamp(weight, -kMostWeightOfRun, kMostWeightOfRun));
}

void CulpritOdds::ObserveLevels(const std::map<size_t, double>& levels) {
  if (levels.size() < 3) return;
  std::vector<size_t> positions;
  std::vector<double> values;
  std::vector<double> moves;
  const size_t stride = levels.size() / kMostLevels + 1;
  for (size_t index = 0; const auto& [position, value] : levels) {
    if (index++ % stride != 0) continue;
    if (!values.empty()) moves.push_back(value - values.back());
    positions.push_back(position);
    values.push_back(value);
  }
  const double spread = std::max(RobustSpread(moves) / std::numbers::sqrt2, step_ / 5);
  // By how many of the values come before the step.
  std::vector<double> fits;
  for (size_t before = 0; before <= values.size(); ++before) {
    std::vector<double> without_step = values;
    for (double& value : std::span(without_step).subspan(before)) value -= step_;
    const double level = statistics::Median(without_step);
    double& fit = fits.emplace_back();
    for (const double value : without_step) fit += LogDensity(value - level, spread);
  }
  const double best = std::ranges::max(fits);
  for (size_t before = 0; before < fits.size(); ++before) {
    const size_t base = before == 0 ? 0 : positions[before - 1];
    const size_t diff = before == positions.size() ? log_odds_.size() - 1 : positions[before];
    AddLogOdds(base, diff, std::max(fits[before] - best, -kMostWeightOfLevels));
  }
}

std::vector<double> CulpritOdds::Cumulative() const {
  const double highest = std::ranges::max(log_odds_);
  std::vector<double> sums;
  sums.reserve(log_odds_.size());
  double sum = 0;
  for (const double logarithm : log_odds_) {
    sum += std::exp(logarithm - highest);
    sums.push_back(sum);
  }
  for (double& one : sums) one /= sum;
  return sums;
}

}  // namespace perflab::analyzer
