// Which machines the load of a run's servers may come from. No I/O.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

// The machines that match the `load_on` of every suite that has one, and can take the run. Empty
// if no suite has one.
absl::StatusOr<std::vector<uint64_t>> LoadMachinesOf(const v1::Run& run,
                                                     std::span<const v1::Machine> machines);

// Refuses a run whose servers would be left out.
absl::Status RequireServerMachine(std::span<const v1::Machine* const> selected,
                                  std::span<const uint64_t> load_machines);

// True for a suite with `load_on`, and for its parts, which are measured where its server runs.
bool GoesWithLoadMachine(const v1::ProjectConfig& project, const v1::Suite& suite);

// What `server`, one of the `selected` machines, may get its load from. A load machine runs no such
// server, unless all the selected are load machines.
std::vector<uint64_t> LoadPoolOf(const v1::Machine& server,
                                 std::span<const v1::Machine* const> selected,
                                 std::vector<uint64_t> load_machines);

}  // namespace perflab::controller
