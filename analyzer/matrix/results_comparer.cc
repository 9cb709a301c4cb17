#include "analyzer/matrix/results_comparer.h"

#include <cmath>

#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/describe.h"
#include "analyzer/statistics/distributions.h"
#include "analyzer/statistics/shift.h"

namespace perflab::analyzer {
namespace {

constexpr double kSignificance = 0.05;
constexpr size_t kLargestExactSide = 32;

// A one-sided Mann-Whitney test, with no correction for ties or continuity.
bool Exceeds(const std::vector<double>& x, std::vector<double> y, const v1::Threshold& by) {
  const double margin = by.has_relative() ? by.relative() * statistics::Mean(x) : by.nanoseconds();
  for (double& value : y) value += margin;
  const double u = statistics::CountGreater(x, y);
  if (std::max(x.size(), y.size()) <= kLargestExactSide) {
    return u >= 1 && 1 - statistics::RankSumCdf(x.size(), y.size())[static_cast<size_t>(u) - 1] <
                         kSignificance;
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

}  // namespace

void JudgeAsResultsComparer(const v1::Subject& subject, const Evidence& evidence,
                            const v1::MatrixOptions& options, v1::Cell& cell) {
  const std::vector<double>& base = evidence.base.samples;
  const std::vector<double>& diff = evidence.diff.samples;
  const auto [fewer, more] = std::minmax({base.size(), diff.size()});
  cell.set_basis(fewer == 0 ? v1::BASIS_SUMMARY : v1::BASIS_SAMPLES);
  cell.set_base_count(static_cast<uint32_t>(base.size()));
  cell.set_diff_count(static_cast<uint32_t>(diff.size()));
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
  if (const auto ratio = SpeedRatio(subject, cell.base(), cell.diff())) cell.set_ratio(*ratio);
}

}  // namespace perflab::analyzer
