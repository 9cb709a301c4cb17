// Shares a suite's benchmarks among the machines of a pool. No I/O.
#pragma once

#include "absl/strings/string_view.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

// True unless the job is a shard and this benchmark belongs to another. The choice depends only on
// the name and the pool, and a machine that joins or leaves the pool moves only its own share.
bool BelongsToShard(const v1::Job& job, absl::string_view benchmark);

}  // namespace perflab::controller
