#include "analyzer/pacing/benchmark_rounds.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analyzer/statistics/descriptive.h"
#include "model/measuring_method.h"
#include "common/text/glob.h"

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

void BenchmarkRounds::Add(Seen seen) {
  const v1::Launch& launch = *seen.launch;
  // A disturbed round's repeat takes its place.
  while (!seen_.empty() && RoundOf(*seen_.back().launch) == RoundOf(launch) &&
         seen_.back().launch->repeat() < launch.repeat())
    seen_.pop_back();
  has_failed_ = has_failed_ || !launch.failure().empty();
  const bool failed =
      std::ranges::count(seen.measurements, v1::STATUS_FAILED, &v1::Measurement::status) > 0;
  if (failed || (seen.measurements.empty() && !launch.method().at_once()))
    needs_own_launches_ = true;
  if (!launch.method().check()) next_round_ = std::max(next_round_, launch.round() + 1);
  spent_ += ShareOf(launch);
  seen_.push_back(std::move(seen));
}

std::vector<v1::Method> BenchmarkRounds::Methods() const {
  std::vector<v1::Method> methods;
  for (const Seen& one : seen_) {
    const v1::Method& method = one.launch->method();
    if (method.check() || one.launch->recheck()) continue;
    if (!methods.empty() && results::AreSameMethod(methods.back(), method)) continue;
    std::erase_if(methods, std::bind_front(results::AreSameMethod, std::cref(method)));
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
  for (const auto& [launch, measurements] : seen_) {
    if (launch->recheck() != recheck || !results::AreSameMethod(launch->method(), method)) continue;
    const bool measured = std::ranges::any_of(measurements, IsMeasured);
    arms_by_round[RoundOf(*launch)] += measured ? 1 : 0;
    if (measured) arms.insert(launch->arm());
    count.spent += ShareOf(*launch);
  }
  count.launched = static_cast<uint32_t>(arms_by_round.size());
  for (const auto& [round, measured] : arms_by_round)
    count.whole += arms.size() > 1 && measured == arms.size() ? 1 : 0;
  return count;
}

std::vector<Comparand> BenchmarkRounds::Comparands(const Judging& judging, const v1::Method& method,
                                                   bool recheck) const {
  std::map<uint32_t, std::vector<std::vector<Observation>>> by_subject;
  std::set<std::string> failed;
  for (const auto& [launch, measurements] : seen_) {
    const bool counts = launch->recheck() == recheck && results::AreSameMethod(launch->method(), method);
    for (const v1::Measurement* measurement : measurements) {
      if (measurement->status() == v1::STATUS_FAILED && judging.arms == 2)
        failed.insert(judging.subjects.at(measurement->subject()).benchmark());
      if (!counts || !IsMeasured(measurement)) continue;
      auto& by_arm = by_subject.try_emplace(measurement->subject(), judging.arms).first->second;
      by_arm[launch->arm()].push_back({launch, measurement});
    }
  }
  const std::vector<std::string> metrics(judging.options.metrics().begin(),
                                         judging.options.metrics().end());
  std::vector<Comparand> comparands;
  for (const auto& [id, by_arm] : by_subject) {
    const v1::Subject& subject = judging.subjects.at(id);
    if (subject.direction() == v1::DIRECTION_UNSPECIFIED || failed.contains(subject.benchmark()) ||
        !text::PassesFilter(metrics, subject.metric()))
      continue;
    for (uint32_t arm = 1; arm < judging.arms; ++arm) {
      if (by_arm[0].empty() || by_arm[arm].empty()) continue;
      comparands.push_back({&subject, arm, PairedEvidence(by_arm[0], by_arm[arm])});
      comparands.back().evidence.looks = Looks::kPaced;
    }
  }
  return comparands;
}

double ValueOf(const v1::Launch& launch, const v1::Measurement& measurement) {
  const Observation only = {&launch, &measurement};
  return ValuesOf({&only, 1}).median;
}

// Shamos's estimate, from the median distance between two rounds. Where the sign test would do
// better, it is the normal spread that would take as many rounds.
std::optional<double> SpreadOf(const Evidence& evidence) {
  constexpr double kFromDistance = 1.048;
  constexpr double kFromDeviation = 1.483 * 1.25;
  constexpr size_t kFewestForSigns = 12;
  constexpr size_t kMostUsed = 64;
  std::vector<double> ratios;
  const size_t rounds = evidence.base.tested.size();
  for (size_t at = 0; at < rounds; at += 1 + (rounds - 1) / kMostUsed) {
    if (evidence.base.tested[at] > 0 && evidence.diff.tested[at] > 0)
      ratios.push_back(std::log(evidence.base.tested[at] / evidence.diff.tested[at]));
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
