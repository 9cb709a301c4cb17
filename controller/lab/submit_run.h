#pragma once

#include <string>

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// Queues a run, and gives its id. `digest` tells the request from another with the same id.
// If `only_machine` is not 0, no other gets a job.
absl::StatusOr<uint64_t> SubmitRunAs(LabState& lab, const std::string& submitter,
                                     const v1::RunRequest& request, const std::string& digest,
                                     uint64_t only_machine = 0);

// All the lab's machines, with what each is doing.
std::vector<v1::Machine> DescribeMachines(LabState& lab);

}  // namespace perflab::controller
