// Finds the machines that fail where others pass. No I/O: dispatch/dispatcher_machines.cc takes
// them out of service.
#pragma once

#include <map>
#include "absl/strings/string_view.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

constexpr uint32_t kLoneFailuresForQuarantine = 3;

// For a run that has ended, what it says of each machine: true if it failed where a machine of its
// system and architecture passed the same work, false if it passed. Absent if it says nothing.
std::map<uint64_t, bool> LoneFailures(const v1::Run& run);

}  // namespace perflab::controller
