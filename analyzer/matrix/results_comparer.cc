#include "analyzer/matrix/results_comparer.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/adaptive_m_value.h"
#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/distributions.h"

namespace perflab::analyzer {
namespace {

constexpr double kSignificance = 0.05;
constexpr size_t kMostValuesTestedExactly = 65;
// So that 0.1 + 0.2 ties with 0.3.
constexpr double kTie = 1e-9;

// Mann and Whitney's U: in how many pairs x is over y + margin, a tie counting as half.
double PairsAhead(const std::vector<double>& x, const std::vector<double>& y, double margin) {
  struct Pooled {
    double value;
    bool is_x;
  };
  std::vector<Pooled> all;
  all.reserve(x.size() + y.size());
  for (const double value : x) all.push_back({value, true});
  for (const double value : y) all.push_back({value + margin, false});
  std::ranges::sort(all, {}, [](const Pooled& one) { return std::pair(one.value, one.is_x); });
  double ahead = 0;
  double y_below = 0;
  for (auto tie = all.begin(); tie != all.end();) {
    const auto end = std::find_if(
        tie + 1, all.end(), [&](const Pooled& next) { return next.value - tie->value >= kTie; });
    const auto of_x = static_cast<double>(std::ranges::count_if(tie, end, &Pooled::is_x));
    const double of_y = static_cast<double>(end - tie) - of_x;
    ahead += of_x * (y_below + of_y / 2);
    y_below += of_y;
    tie = end;
  }
  return ahead;
}

// A one-sided Mann-Whitney test, with no correction for ties or continuity.
bool Exceeds(const std::vector<double>& x, const std::vector<double>& y, const v1::Threshold& by) {
  const double margin = by.has_relative() ? by.relative() * statistics::Mean(x) : by.nanoseconds();
  const double u = PairsAhead(x, y, margin);
  if (x.size() + y.size() <= kMostValuesTestedExactly) {
    if (u < 1) return false;
    const double p_value =
        1 - statistics::RankSumCdf(x.size(), y.size())[static_cast<size_t>(u) - 1];
    return p_value < kSignificance;
  }
  const auto pairs = static_cast<double>(x.size() * y.size());
  const double spread = std::sqrt(pairs * static_cast<double>(x.size() + y.size() + 1) / 12);
  return statistics::NormalCdf((pairs / 2 - u) / spread) < kSignificance;
}

v1::Verdict VerdictAt(const v1::Subject& subject, const std::vector<double>& base,
                      const std::vector<double>& diff, const v1::Threshold& threshold) {
  const bool higher_is_better = subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER;
  if (Exceeds(base, diff, threshold))
    return higher_is_better ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER;
  if (Exceeds(diff, base, threshold))
    return higher_is_better ? v1::VERDICT_FASTER : v1::VERDICT_SLOWER;
  return v1::VERDICT_SAME;
}

// The diff counts only if the base has one mode.
double ReportedMValue(const std::vector<double>& base, const std::vector<double>& diff) {
  constexpr double kMostForOneMode = 2.8;
  const double of_base = statistics::AdaptiveMValue(base).value_or(0);
  return of_base > kMostForOneMode ? of_base : statistics::AdaptiveMValue(diff).value_or(of_base);
}

}  // namespace

void JudgeAsResultsComparer(const v1::Subject& subject, const CellValues& values,
                            const v1::MatrixOptions& options, v1::Cell& cell) {
  const std::vector<double>& base = values.base.samples;
  const std::vector<double>& diff = values.diff.samples;
  const auto [fewer, more] = std::minmax({base.size(), diff.size()});
  cell.set_basis(fewer == 0 ? v1::BASIS_SUMMARY : v1::BASIS_SAMPLES);
  cell.set_base_count(static_cast<uint32_t>(base.size()));
  cell.set_diff_count(static_cast<uint32_t>(diff.size()));
  if (options.modality() || options.distributions()) cell.set_m_value(ReportedMValue(base, diff));
  if (fewer > 0 && base == diff) {
    cell.set_verdict(v1::VERDICT_SAME);
  } else if (fewer >= 3 && more >= 5) {
    cell.set_verdict(VerdictAt(subject, base, diff, ThresholdFor(subject, options)));
    if (cell.verdict() != v1::VERDICT_SAME && IsTime(subject) &&
        VerdictAt(subject, base, diff, options.noise()) == v1::VERDICT_SAME) {
      cell.set_verdict(v1::VERDICT_NOISE);
      return;
    }
  }
  if (IsTime(subject) && cell.base() == 0) return;
  if (const auto ratio = SpeedRatio(subject, cell.base(), cell.diff())) cell.set_ratio(*ratio);
}

}  // namespace perflab::analyzer
