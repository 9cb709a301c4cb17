// Rules that compare the machines of a run with each other. No I/O.
#pragma once

#include <map>
#include "absl/strings/string_view.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

constexpr uint32_t kLoneFailuresForQuarantine = 3;

// True unless the job is a shard and this benchmark belongs to another. The choice depends only on
// the name and the pool, and a machine that joins or leaves the pool moves only its own share.
bool IsOwnShare(const v1::Job& job, absl::string_view benchmark);

// For a run that has ended, what it says of each machine: true if it failed where a machine of its
// system and architecture passed the same work, false if it passed. Absent if it says nothing.
std::map<uint64_t, bool> LoneFailures(const v1::Run& run);

}  // namespace perflab::controller
