// What a controller may ask of an agent. A release that asks for more adds a name here, so that
// older agents go on working and get only the jobs that they can do.
#pragma once

#include <algorithm>
#include <array>

#include "perflab/v1/lab.pb.h"

namespace perflab::protocol {

// The limit on what one step sends back.
constexpr uint64_t kMostCollectedBytes = uint64_t{256} << 20U;

struct Capability {
  const char* name;
  const char* action;  // Follows "cannot".
};

constexpr Capability kStepsCapability = {"steps.1", "run this release's jobs"};
constexpr Capability kSecretsCapability = {"secrets.1", "give secrets to a fetch command"};
constexpr Capability kWrappersCapability = {"wrappers.1", "run profilers"};
constexpr Capability kPacingCapability = {"pacing.1", "measure in short launches"};
constexpr Capability kServicesCapability = {"services.1", "put a server under load"};
constexpr Capability kBuildsCapability = {"builds.1", "measure sizes and build times"};
inline constexpr std::array kCapabilities = {kStepsCapability,    kSecretsCapability,
                                             kWrappersCapability, kPacingCapability,
                                             kServicesCapability, kBuildsCapability};

// An agent that has yet to connect lacks nothing.
inline bool Lacks(const v1::Machine& machine, const Capability& capability) {
  return !machine.agent_version().empty() &&
         std::ranges::count(machine.capabilities(), capability.name) == 0;
}

}  // namespace perflab::protocol
