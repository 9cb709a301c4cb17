#pragma once

#include "controller/lab/lab_state.h"
#include "controller/upkeep/retention.h"

namespace perflab::controller {

// Deletes the logs and raw files that are older than their retention.
absl::Status DeleteExpired(Store& store, const Retention& retention, absl::Time now);

// Holds up no other project.
absl::StatusOr<v1::Project> DeleteProject(LabState& lab, const std::string& name,
                                          const std::string& actor);

// Those that a crash cut short. To be called before the lab serves.
absl::Status FinishDeletions(LabState& lab);

}  // namespace perflab::controller
