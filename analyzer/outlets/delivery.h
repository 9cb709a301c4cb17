// Carries an outlet's messages through its outbox, which outlasts a crash.
#pragma once

#include "analyzer/controller_client/project_health.h"
#include "analyzer/outlets/outlet.h"

namespace perflab::analyzer {

// Fills the outlet's outbox, sends what is due, and says when that is next so. A message that fails
// is tried again with backoff, and shows in the project's health. Errors are the lab's alone.
absl::StatusOr<absl::Time> Deliver(Outlet& outlet, const ControllerClient& controller,
                                   const std::string& project, ProjectHealth& health);

}  // namespace perflab::analyzer
