#pragma once

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// Removes all of its records and its mirror, and holds up no other project meanwhile.
absl::StatusOr<v1::Project> DeleteProject(LabState& lab, const std::string& name,
                                          const std::string& actor);

// Finishes those that a crash cut short. To be called before the lab serves.
absl::Status FinishDeletions(LabState& lab);

}  // namespace perflab::controller
