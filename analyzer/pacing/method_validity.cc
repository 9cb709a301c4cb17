#include "analyzer/pacing/method_validity.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>

#include "formats/core/result.h"
#include "model/measuring_method.h"

namespace perflab::analyzer {
namespace {

// A long launch must lie this far outside all the short ones to disagree.
constexpr double kTolerance = 1.25;
// Cores that others keep busy, above which a long launch is likely to have lost its own for a time.
constexpr double kCrowded = 0.25;
// How far wall time may be from CPU time in a benchmark that only computes.
constexpr double kClockGap = 1.03;
// More than it takes to start, as when a file is not in the cache.
constexpr uint64_t kSpareWaits = 2;

// A subject's id and an arm.
using SideKey = std::pair<uint32_t, uint32_t>;

struct LongValue {
  double value = 0;
  double most_slowdown = 1;  // The factor by which other programs may have slowed it.
};

double MostSlowdownOf(const v1::Launch& launch) {
  if (launch.conditions().load() <= kCrowded || launch.cpu_ns() == 0) return 1;
  return std::max(
      2.0, 1.5 * static_cast<double>(launch.wall_ns()) / static_cast<double>(launch.cpu_ns()));
}

// Where a long launch lies beside all the short ones.
enum class CheckOutcome : uint8_t { kClearlyQuicker, kAlike, kClearlySlower };

CheckOutcome CompareCheck(const LongValue& check, std::span<const double> shorts) {
  const auto [least, most] = std::ranges::minmax(shorts);
  if (check.value * kTolerance < least) return CheckOutcome::kClearlyQuicker;
  if (check.value > most * kTolerance * check.most_slowdown) return CheckOutcome::kClearlySlower;
  return CheckOutcome::kAlike;
}

bool Waited(const v1::Launch& launch, const model::PacedSuite& suite) {
  return !launch.has_waits() || !suite.start_waits ||
         launch.waits() > *suite.start_waits + kSpareWaits;
}

// Of each benchmark that has both, its wall time over its CPU time.
std::map<std::string, double> ClockGaps(const BenchmarkLaunch& part, const JobCriteria& criteria) {
  std::map<std::string, double> walls;
  std::map<std::string, double> gaps;
  for (const v1::Measurement* measurement : part.measurements) {
    if (measurement->status() != v1::STATUS_OK) continue;
    const v1::Subject& subject = criteria.subjects.at(measurement->subject());
    if (subject.metric() == formats::kTime)
      walls[subject.benchmark()] = ValueOf(*part.launch, *measurement);
    if (subject.metric() == formats::kCpuTime && walls.contains(subject.benchmark()))
      gaps[subject.benchmark()] = walls[subject.benchmark()] / ValueOf(*part.launch, *measurement);
  }
  return gaps;
}

bool IsSmallGap(double gap) { return gap <= kClockGap && gap >= 1 / kClockGap; }

}  // namespace

Agreement AgreementOf(const BenchmarkRounds& rounds, const JobCriteria& criteria,
                      const model::PacedSuite& suite, absl::Duration length) {
  if (length * kLengthStep > suite.lengths.longest || length == absl::ZeroDuration())
    return Agreement::kAgrees;
  std::map<SideKey, std::vector<double>> shorts;
  std::map<SideKey, std::vector<LongValue>> longs;
  std::map<uint32_t, int> checks_by_arm;
  for (const auto& [launch, measurements] : rounds.launches()) {
    const v1::Method& method = launch->method();
    const bool is_long = method.check() && model::LengthOf(method) >= length * kLengthStep;
    if (!is_long && !model::AreSameMethod(method, model::MethodOf(length))) continue;
    if (is_long) ++checks_by_arm[launch->arm()];
    for (const v1::Measurement* measurement : measurements) {
      if (measurement->status() != v1::STATUS_OK ||
          criteria.subjects.at(measurement->subject()).metric() != formats::kTime)
        continue;
      const SideKey key(measurement->subject(), launch->arm());
      const double value = ValueOf(*launch, *measurement);
      if (is_long) longs[key].push_back({value, MostSlowdownOf(*launch)});
      if (!is_long && shorts[key].size() < size_t{2} * kProbeRounds) shorts[key].push_back(value);
    }
  }
  // A check that has given nothing twice will not do better.
  const bool is_last =
      std::ranges::any_of(std::views::values(checks_by_arm), [](int checks) { return checks > 1; });
  Agreement agreement = Agreement::kAgrees;
  for (const auto& [key, values] : shorts) {
    const std::vector<LongValue>& checks = longs[key];
    const CheckOutcome first =
        checks.empty() ? CheckOutcome::kAlike : CompareCheck(checks.front(), values);
    const bool differs = first != CheckOutcome::kAlike;
    if (differs && checks.size() > 1 && CompareCheck(checks[1], values) == first)
      return Agreement::kDisagrees;
    if (is_last || agreement == Agreement::kNeedsRounds) continue;
    if (checks.empty() || differs) agreement = Agreement::kNeedsCheck;
    if (differs && rounds.CountRounds(model::MethodOf(length)).whole < 2 * kProbeRounds)
      agreement = Agreement::kNeedsRounds;
  }
  return agreement;
}

std::optional<absl::Duration> AgreedLength(const PacedBenchmark& benchmark) {
  const BenchmarkRounds& rounds = benchmark.rounds;
  std::optional<absl::Duration> agreed;
  for (const v1::Method& method : rounds.Methods()) {
    const absl::Duration length = model::LengthOf(method);
    if (method.at_once() || (agreed && *agreed < length)) continue;
    if (rounds.CountRounds(method).whole >= kProbeRounds &&
        AgreementOf(rounds, benchmark.criteria, benchmark.suite, length) == Agreement::kAgrees)
      agreed = length;
  }
  return agreed;
}

// Other programs only ever widen the gap, so one launch of each arm without it is enough.
bool ShowsWaiting(const BenchmarkRounds& rounds, const JobCriteria& criteria) {
  const v1::Method last = rounds.LastBackToBack();
  std::map<std::pair<std::string, uint32_t>, bool> computes;
  for (const BenchmarkLaunch& part : rounds.launches()) {
    if (!model::AreSameMethod(part.launch->method(), last)) continue;
    for (const auto& [benchmark, gap] : ClockGaps(part, criteria))
      computes[{benchmark, part.launch->arm()}] |= IsSmallGap(gap);
  }
  return !std::ranges::all_of(std::views::values(computes), std::identity());
}

bool MayShareCore(const BenchmarkRounds& rounds, const JobCriteria& criteria,
                  const model::PacedSuite& suite) {
  std::map<uint32_t, bool> ran_unbroken;  // By arm, back to back.
  int at_once = 0;
  int waited_at_once = 0;
  for (const BenchmarkLaunch& part : rounds.launches()) {
    const v1::Launch& launch = *part.launch;
    const bool waited = Waited(launch, suite);
    if (launch.method().at_once()) {
      if (part.measurements.empty()) return false;
      ++at_once;
      waited_at_once += waited ? 1 : 0;
    } else if (!launch.method().check()) {
      ran_unbroken[launch.arm()] |= !waited && launch.cpu_ns() <= launch.wall_ns();
    } else if (waited) {
      // A rare wait shows in a long launch alone. It may be of another benchmark in the batch.
      const std::map<std::string, double> gaps = ClockGaps(part, criteria);
      if (gaps.empty() || !std::ranges::all_of(std::views::values(gaps), IsSmallGap)) return false;
    }
  }
  const bool seldom_waited = 4 * waited_at_once <= at_once;
  return seldom_waited && !ShowsWaiting(rounds, criteria) &&
         std::ranges::all_of(std::views::values(ran_unbroken), std::identity());
}

}  // namespace perflab::analyzer
