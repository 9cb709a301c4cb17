// Whether a machine was quiet enough for a measurement to be trusted. No I/O.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::agent {

// A machine's settings and running totals at one instant.
struct MachineState {
  absl::Time time;
  absl::Duration busy;  // Of all cores, with what a hypervisor took from them.
  uint64_t throttlings = 0;
  v1::Conditions settings;  // Governor, turbo and battery.
};

// What happened between two readings, apart from `own_cpu` processor time. Other programs may keep
// up to `max_load` cores busy.
v1::Conditions ConditionsBetween(const MachineState& before, const MachineState& after,
                                 absl::Duration own_cpu, double max_load);

// Decides whether to repeat a disturbed round: twice at most, and in all four times and once more
// for every ten rounds.
class RepeatBudget {
 public:
  // `repeat` is how often this round has been repeated already.
  bool ShouldRepeat(bool disturbed, uint32_t repeat);

 private:
  uint32_t rounds_ = 0;
  uint32_t repeats_ = 0;
};

// What to change on a machine with these conditions at rest. `noise` is how much the time of a
// fixed piece of work varies: 0.05 is 5%.
std::vector<std::string> AdviceFor(const v1::Conditions& conditions, double noise);

}  // namespace perflab::agent
