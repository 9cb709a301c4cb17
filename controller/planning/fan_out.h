// From a request to a run and its jobs. No I/O.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

// Checks the request, and narrows its configuration to the suites that it asks for.
absl::StatusOr<v1::Run> AcceptRequest(v1::RunRequest request);

// The request's revisions must have been resolved.
v1::Purpose PurposeOf(const v1::RunRequest& request);

// A job for each enrolled machine and configuration that the request selects, without ids.
// It is an error if none of them could run anything. With `only_machine`, the others can only make
// its load.
absl::StatusOr<std::vector<v1::Job>> FanOut(const v1::Run& run,
                                            std::span<const v1::Machine> machines,
                                            uint64_t only_machine = 0);

}  // namespace perflab::controller
