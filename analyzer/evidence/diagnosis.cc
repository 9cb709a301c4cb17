#include "analyzer/evidence/diagnosis.h"

#include <algorithm>
#include <cmath>
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

using profiles::CostKind;
using profiles::Costs;

// In cycles, of a processor that does two instructions in one.
constexpr std::array<double, profiles::kKernelNs> kCyclesPerEvent = {0.5, 10, 100, 15};
constexpr double kUsualCycleNs = 0.3;
// What a collector spends on a byte that is allocated.
constexpr double kAllocatedByteNs = 0.1;
// Allocation brings other work with it, so this share of the growth is enough to name it.
constexpr double kShareOfAllocation = 0.3;
// Counts that explain less of the time, and have moved by less themselves, leave only layout.
constexpr double kLeastShareExplained = 0.1;
constexpr double kLeastCountChange = 0.01;
constexpr double kMostByLayout = 3;
// A program that times itself has repeated its operation if its launch grew by more times than
// this.
constexpr double kFewRepeats = 1.5;

double CyclesOf(const Costs& costs) {
  double cycles = 0;
  for (size_t kind = 0; kind < kCyclesPerEvent.size(); ++kind)
    cycles += kCyclesPerEvent[kind] * costs[kind];
  return cycles;
}

Costs AllocatingCosts(const profiles::Profile& profile, bool with_fills) {
  Costs sum;
  for (const auto& [stack, costs] : profile.stacks) {
    if (std::ranges::any_of(stack, profiles::IsAllocator) ||
        (with_fills && profiles::IsMemoryFill(stack.back())))
      sum += costs;
  }
  return sum;
}

// Of the change in time.
struct TimeShare {
  double share = 0;
  bool is_lower_bound = false;
};

// The counts as time. For a gain the sides are swapped, so that what is sought has grown.
class CostModel {
 public:
  CostModel(const BySide<CountedProfile>& counted, const Timings& timings, double sign)
      : faster_side_(sign > 0 ? kBase : kDiff),
        slower_side_(sign > 0 ? kDiff : kBase),
        counted_(counted),
        timings_(timings),
        before_(counted[faster_side_].profile.Total()),
        after_(counted[slower_side_].profile.Total()) {
    if (!is_comparable()) return;
    const double busy = timings.cpu_time.value_or(timings.time)[faster_side_];
    cycle_ns_ = std::clamp(busy / CyclesOf(before_), kUsualCycleNs / 10, kUsualCycleNs * 10);
  }

  // True if the time and the counts are of the same work.
  bool is_comparable() const {
    return timings_.time[faster_side_] > 0 &&
           (counted_[faster_side_].scope == CountScope::kOperation || timings_.is_of_launch);
  }

  // The growth in time that is to be explained. A launch that times itself may well have grown by
  // more.
  double TimeGrowth() const {
    return (timings_.time[slower_side_] - timings_.time[faster_side_]) *
           counted_[slower_side_].least_operations;
  }

  // The share of the change in time that this much growth is.
  TimeShare Share(double explained) const {
    if (is_comparable() || explained < kFewRepeats * TimeGrowth())
      return {explained / TimeGrowth(), false};
    const double whole = BusyNs(before_) + before_[profiles::kWaitingNs];
    return {explained / whole / (timings_.time[slower_side_] / timings_.time[faster_side_] - 1),
            true};
  }

  // More of the same work also misses more, so only what goes beyond that counts as misses.
  double Growth(CostKind cost) const {
    const double scale = after_[profiles::kInstructions] / before_[profiles::kInstructions];
    if (cost == profiles::kInstructions) return (scale - 1) * CyclesOf(before_) * cycle_ns_;
    if (cost < kCyclesPerEvent.size())
      return (after_[cost] - std::max(scale, 1.0) * before_[cost]) * kCyclesPerEvent[cost] *
             kUsualCycleNs;
    const double growth = after_[cost] - before_[cost];
    // These are times, which vary. So does a launch's start, by this much.
    constexpr double kLaunchNoiseNs = 2e5;
    if (growth < before_[cost] / 3 +
                     (counted_[faster_side_].scope == CountScope::kLaunch ? kLaunchNoiseNs : 0))
      return 0;
    if (cost != profiles::kWaitingNs || !timings_.cpu_time) return growth;
    // Under Callgrind, waiting for another thread takes fifty times as long.
    const auto idle = [&](size_t side) { return timings_.time[side] - (*timings_.cpu_time)[side]; };
    const double share = (idle(slower_side_) - idle(faster_side_)) /
                         (timings_.time[slower_side_] - timings_.time[faster_side_]);
    return timings_.changed ? std::min(growth, share * TimeGrowth()) : 0;
  }

  double BusyGrowth() const { return BusyNs(after_) - BusyNs(before_); }

  double AllocationGrowth() const {
    const profiles::Profile& before = counted_[faster_side_].profile;
    const profiles::Profile& after = counted_[slower_side_].profile;
    const bool calls_more = after.heap_calls > 1.2 * before.heap_calls + 0.5;
    return BusyNs(AllocatingCosts(after, calls_more)) - BusyNs(AllocatingCosts(before, calls_more));
  }

  // Nothing counts page faults, but the memory that a launch has touched shows them.
  double FaultGrowth() const {
    constexpr double kTouchedByteNs = 0.25;
    if (!timings_.is_of_launch || !timings_.peak_bytes) return 0;
    return ((*timings_.peak_bytes)[slower_side_] - (*timings_.peak_bytes)[faster_side_]) *
           kTouchedByteNs;
  }

  bool CallsHeapMore() const {
    return counted_[slower_side_].profile.heap_calls >
           1.01 * counted_[faster_side_].profile.heap_calls + 0.5;
  }

  // Printing other results takes a launch a few thousand instructions more or less.
  double CountNoise() const {
    return counted_[faster_side_].scope == CountScope::kLaunch ? 2000 : 0;
  }

  double CountChange() const {
    return after_[profiles::kInstructions] / before_[profiles::kInstructions] - 1;
  }

 private:
  double BusyNs(const Costs& costs) const {
    return CyclesOf(costs) * cycle_ns_ + costs[profiles::kKernelNs];
  }

  size_t faster_side_;
  size_t slower_side_;
  const BySide<CountedProfile>& counted_;
  const Timings& timings_;
  Costs before_;
  Costs after_;
  double cycle_ns_ = kUsualCycleNs;
};

}  // namespace

Diagnosis DiagnoseCounts(const BySide<CountedProfile>& counted, const Timings& timings) {
  const auto instructions = [&](size_t side) {
    return counted[side].profile.Total()[profiles::kInstructions];
  };
  const bool gains = timings.changed ? timings.time[kDiff] < timings.time[kBase]
                                     : instructions(kDiff) < instructions(kBase);
  Diagnosis diagnosis{.cause = v1::Evidence::CAUSE_WORK, .sign = gains ? -1.0 : 1.0};
  const CostModel model(counted, timings, diagnosis.sign);
  double explained = model.Growth(profiles::kInstructions);
  const auto consider = [&](v1::Evidence::Cause cause, CostKind cost, double growth) {
    if (!timings.changed || growth <= explained) return;
    explained = growth;
    diagnosis.cause = cause;
    diagnosis.cost = cost;
  };
  const double first_level = model.Growth(profiles::kFirstLevelMisses);
  const double last_level = model.Growth(profiles::kLastLevelMisses);
  consider(v1::Evidence::CAUSE_CACHE,
           last_level > first_level ? profiles::kLastLevelMisses : profiles::kFirstLevelMisses,
           std::max(first_level, 0.0) + std::max(last_level, 0.0));
  consider(v1::Evidence::CAUSE_BRANCHES, profiles::kMispredictions,
           model.Growth(profiles::kMispredictions));
  consider(v1::Evidence::CAUSE_ALLOCATION, profiles::kInstructions,
           model.FaultGrowth() < kShareOfAllocation * model.TimeGrowth() ? 0 : model.FaultGrowth());
  // A short sleep spends much of its time in the kernel, more so under Callgrind.
  const double waiting = model.Growth(profiles::kWaitingNs);
  const double kernel = model.Growth(profiles::kKernelNs);
  if (waiting < kernel / 2) consider(v1::Evidence::CAUSE_WORK, profiles::kKernelNs, kernel);
  consider(v1::Evidence::CAUSE_WAITING, profiles::kWaitingNs,
           waiting < kernel / 2 ? 0 : waiting + kernel);
  if (const double allocation = model.AllocationGrowth();
      diagnosis.cause != v1::Evidence::CAUSE_WAITING && allocation > 0 && model.BusyGrowth() > 0 &&
      allocation >= kShareOfAllocation * model.BusyGrowth()) {
    diagnosis.cause = v1::Evidence::CAUSE_ALLOCATION;
    if (diagnosis.cost != profiles::kKernelNs) diagnosis.cost = profiles::kInstructions;
    explained = std::max(explained, model.BusyGrowth());
  }
  if (!timings.changed) {
    if (model.CountChange() < kLeastCountChange / 10)
      diagnosis.cause = v1::Evidence::CAUSE_UNSPECIFIED;
    return diagnosis;
  }
  // What the counts leave open is then likely the page faults that fresh memory brings.
  if (model.CallsHeapMore() && explained < kLeastShareExplained * model.TimeGrowth())
    return {.cause = v1::Evidence::CAUSE_ALLOCATION, .sign = diagnosis.sign};
  if (explained < std::max(kLeastShareExplained * model.TimeGrowth(), model.CountNoise()) &&
      model.CountChange() < kLeastCountChange) {
    const auto [least, most] = std::ranges::minmax(timings.time);
    return {.cause = most > kMostByLayout * least ? v1::Evidence::CAUSE_UNSPECIFIED
                                                  : v1::Evidence::CAUSE_LAYOUT,
            .sign = diagnosis.sign};
  }
  const auto [share, is_lower_bound] = model.Share(explained);
  diagnosis.accounted = std::clamp(share, 0.0, 1.0);
  diagnosis.is_lower_bound = is_lower_bound;
  diagnosis.is_diluted = !model.is_comparable();
  return diagnosis;
}

Diagnosis DiagnoseSamples(const BySide<profiles::Profile>& sampled, const Timings& timings) {
  const BySide<Costs> totals = {sampled[kBase].Total(), sampled[kDiff].Total()};
  const double growth = totals[kDiff][profiles::kTimeNs] - totals[kBase][profiles::kTimeNs];
  Diagnosis diagnosis{.cost = profiles::kTimeNs, .sign = growth < 0 ? -1.0 : 1.0};
  double allocation = AllocatingCosts(sampled[kDiff], false)[profiles::kTimeNs] -
                      AllocatingCosts(sampled[kBase], false)[profiles::kTimeNs];
  double bytes = 0;
  if (timings.allocated_bytes) {
    const auto& [before, after] = *timings.allocated_bytes;
    // More of the same work also allocates more, and is still more work.
    const double beyond = diagnosis.sign > 0 ? after - before : before - after;
    const double scale = std::abs(growth) / std::min(totals[kBase][profiles::kTimeNs],
                                                     totals[kDiff][profiles::kTimeNs]);
    if (beyond >= 1 && beyond > 1.5 * scale * std::min(before, after)) bytes = beyond;
  }
  allocation = std::max(diagnosis.sign * allocation, bytes * kAllocatedByteNs);
  if (!timings.changed) {
    if (bytes > 0) diagnosis.cause = v1::Evidence::CAUSE_ALLOCATION;
    return diagnosis;
  }
  // Samples of a whole launch miss what waits, or is in the kernel.
  if (growth / (timings.time[kDiff] - timings.time[kBase]) < kLeastShareExplained) return diagnosis;
  const double waiting = totals[kDiff][profiles::kWaitingNs] - totals[kBase][profiles::kWaitingNs];
  if (waiting / growth > 0.5) {
    diagnosis.cause = v1::Evidence::CAUSE_WAITING;
  } else if (allocation >= kShareOfAllocation * std::abs(growth)) {
    diagnosis.cause = v1::Evidence::CAUSE_ALLOCATION;
  } else {
    diagnosis.cause = v1::Evidence::CAUSE_WORK;
  }
  return diagnosis;
}

}  // namespace perflab::analyzer
