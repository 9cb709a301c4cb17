#include "agent/machine/conditions.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace perflab::agent {
namespace {

// The kernel counts in ticks of 10 ms, so less than this cannot be told from nothing.
constexpr absl::Duration kSmallestMeasurableLoad = absl::Milliseconds(50);
constexpr uint32_t kMostRepeatsOfRound = 2;
constexpr uint32_t kInitialRepeats = 4;
constexpr uint32_t kRoundsPerExtraRepeat = 10;
constexpr double kRestingLoad = 0.1;
constexpr double kTolerableNoise = 0.02;

}  // namespace

v1::Conditions ConditionsBetween(const MachineState& before, const MachineState& after,
                                 absl::Duration own_cpu, double max_load) {
  v1::Conditions conditions = after.settings;
  const absl::Duration others = after.busy - before.busy - own_cpu;
  if (others > kSmallestMeasurableLoad)
    conditions.set_load(absl::FDivDuration(others, after.time - before.time));
  conditions.set_throttled(after.throttlings > before.throttlings);
  if (conditions.throttled()) {
    conditions.set_disturbance("the processor was throttled");
  } else if (conditions.load() > max_load) {
    conditions.set_disturbance(
        absl::StrFormat("other work kept %.1f cores busy", conditions.load()));
  } else if (before.settings.on_battery() != conditions.on_battery() ||
             before.settings.governor() != conditions.governor()) {
    conditions.set_disturbance("the power settings changed");
  }
  return conditions;
}

bool RepeatBudget::ShouldRepeat(bool disturbed, uint32_t repeat) {
  const uint32_t budget = kInitialRepeats + rounds_ / kRoundsPerExtraRepeat;
  if (disturbed && repeat < kMostRepeatsOfRound && repeats_ < budget) {
    ++repeats_;
    return true;
  }
  ++rounds_;
  return false;
}

std::vector<std::string> AdviceFor(const v1::Conditions& conditions, double noise) {
  std::vector<std::string> advice;
  if (conditions.load() > kRestingLoad) {
    advice.push_back(absl::StrFormat(
        "Other work keeps %.1f cores busy. Find it with `top`, and stop it.", conditions.load()));
  }
  if (!conditions.governor().empty() && conditions.governor() != "performance") {
    advice.emplace_back(
        "The frequency follows the load. Run `cpupower frequency-set -g performance`.");
  }
  if (conditions.turbo()) {
    advice.emplace_back(
        "With turbo, speed depends on temperature. Turn it off in the firmware, or under "
        "/sys/devices/system/cpu: 1 in intel_pstate/no_turbo, or 0 in cpufreq/boost.");
  }
  if (conditions.throttled())
    advice.emplace_back("The processor was throttled. Improve its cooling.");
  if (conditions.on_battery()) advice.emplace_back("The machine is on its battery. Plug it in.");
  if (noise > kTolerableNoise) {
    advice.emplace_back(
        "Equal work takes unequal time. Give launches cores of their own with --cpus and the "
        "kernel's isolcpus, leave a virtual machine for real hardware, or use more --rounds.");
  }
  return advice;
}

}  // namespace perflab::agent
