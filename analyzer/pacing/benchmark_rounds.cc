#include "analyzer/pacing/benchmark_rounds.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analyzer/statistics/descriptive.h"
#include "common/text/glob.h"
#include "model/measuring_method.h"

namespace perflab::analyzer {
namespace {

auto RoundOf(const v1::Launch& launch) {
  return std::tuple(launch.attempt(), launch.batch(), launch.round());
}

bool IsMeasured(const v1::Measurement* measurement) {
  return measurement->status() == v1::STATUS_OK;
}

absl::Duration ShareOf(const v1::Launch& launch) {
  return absl::Nanoseconds(launch.wall_ns()) / std::max(launch.listed_size(), 1);
}

}  // namespace

void BenchmarkRounds::Add(BenchmarkLaunch added) {
  const v1::Launch& launch = *added.launch;
  // A disturbed round's repeat replaces it.
  while (!launches_.empty() && RoundOf(*launches_.back().launch) == RoundOf(launch) &&
         launches_.back().launch->repeat() < launch.repeat())
    launches_.pop_back();
  has_failed_ = has_failed_ || !launch.failure().empty();
  const bool failed =
      std::ranges::count(added.measurements, v1::STATUS_FAILED, &v1::Measurement::status) > 0;
  if (failed || (added.measurements.empty() && !launch.method().at_once()))
    needs_own_launches_ = true;
  if (!launch.method().check()) next_round_ = std::max(next_round_, launch.round() + 1);
  launches_.push_back(std::move(added));
}

std::vector<v1::Method> BenchmarkRounds::Methods() const {
  std::vector<v1::Method> methods;
  for (const BenchmarkLaunch& one : launches_) {
    const v1::Method& method = one.launch->method();
    if (method.check() || one.launch->recheck()) continue;
    if (!methods.empty() && model::AreSameMethod(methods.back(), method)) continue;
    std::erase_if(methods, std::bind_front(model::AreSameMethod, std::cref(method)));
    methods.push_back(method);
  }
  return methods;
}

v1::Method BenchmarkRounds::LastBackToBack() const {
  std::vector<v1::Method> methods = Methods();
  std::erase_if(methods, std::mem_fn(&v1::Method::at_once));
  return methods.empty() ? v1::Method() : methods.back();
}

BenchmarkRounds::Count BenchmarkRounds::CountRounds(const v1::Method& method, bool recheck) const {
  Count count;
  std::map<decltype(RoundOf({})), size_t> arms_by_round;
  std::set<uint32_t> arms;
  for (const auto& [launch, measurements] : launches_) {
    if (launch->recheck() != recheck || !model::AreSameMethod(launch->method(), method)) continue;
    const bool measured = std::ranges::any_of(measurements, IsMeasured);
    arms_by_round[RoundOf(*launch)] += measured ? 1 : 0;
    if (measured) arms.insert(launch->arm());
    count.spent += ShareOf(*launch);
  }
  count.launched = static_cast<uint32_t>(arms_by_round.size());
  for (const auto& [round, measured_arms] : arms_by_round) {
    if (arms.size() > 1 && measured_arms == arms.size()) ++count.whole;
  }
  return count;
}

std::vector<MetricComparison> BenchmarkRounds::Comparisons(const JobCriteria& criteria,
                                                           const v1::Method& method,
                                                           bool recheck) const {
  std::map<uint32_t, std::vector<std::vector<Observation>>> by_subject;
  std::set<std::string> failed;
  for (const auto& [launch, measurements] : launches_) {
    const bool counts =
        launch->recheck() == recheck && model::AreSameMethod(launch->method(), method);
    for (const v1::Measurement* measurement : measurements) {
      if (measurement->status() == v1::STATUS_FAILED && criteria.arms == 2)
        failed.insert(criteria.subjects.at(measurement->subject()).benchmark());
      if (!counts || !IsMeasured(measurement)) continue;
      auto& by_arm = by_subject.try_emplace(measurement->subject(), criteria.arms).first->second;
      by_arm[launch->arm()].push_back({launch, measurement});
    }
  }
  const std::vector<std::string> metrics(criteria.options.metrics().begin(),
                                         criteria.options.metrics().end());
  std::vector<MetricComparison> comparisons;
  for (const auto& [id, by_arm] : by_subject) {
    const v1::Subject& subject = criteria.subjects.at(id);
    if (subject.direction() == v1::DIRECTION_UNSPECIFIED || failed.contains(subject.benchmark()) ||
        !text::PassesFilter(metrics, subject.metric()))
      continue;
    for (uint32_t arm = 1; arm < criteria.arms; ++arm) {
      if (by_arm[0].empty() || by_arm[arm].empty()) continue;
      comparisons.push_back({&subject, arm, PairedValues(by_arm[0], by_arm[arm])});
      comparisons.back().values.schedule = RoundSchedule::kPaced;
    }
  }
  return comparisons;
}

double ValueOf(const v1::Launch& launch, const v1::Measurement& measurement) {
  const Observation only = {&launch, &measurement};
  return ValuesOf({&only, 1}).median;
}

// Shamos's estimate, from the median distance between two rounds. Where the sign test would do
// better, it is the normal spread that would take as many rounds.
std::optional<double> SpreadOf(const CellValues& values) {
  // For normal values, the standard deviation over the median distance between two.
  constexpr double kFromDistance = 1.048;
  // The same over the median absolute deviation, times a median's standard error over a mean's.
  constexpr double kFromDeviation = 1.483 * 1.25;
  constexpr size_t kFewestForSigns = 12;
  constexpr size_t kMostUsed = 64;
  std::vector<double> ratios;
  const size_t rounds = values.base.tested.size();
  const size_t stride = 1 + (rounds - 1) / kMostUsed;
  for (size_t at = 0; at < rounds; at += stride) {
    if (values.base.tested[at] > 0 && values.diff.tested[at] > 0)
      ratios.push_back(std::log(values.base.tested[at] / values.diff.tested[at]));
  }
  if (ratios.size() < 2) return std::nullopt;
  const double median = statistics::Median(ratios);
  std::vector<double> distances;
  std::vector<double> deviations;
  for (size_t at = 0; at < ratios.size(); ++at) {
    deviations.push_back(std::abs(ratios[at] - median));
    for (size_t other = 0; other < at; ++other)
      distances.push_back(std::abs(ratios[at] - ratios[other]));
  }
  const double spread = kFromDistance * statistics::Median(distances);
  if (ratios.size() < kFewestForSigns) return spread;
  return std::min(spread, kFromDeviation * statistics::Median(deviations));
}

}  // namespace perflab::analyzer
