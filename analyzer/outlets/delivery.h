#pragma once

#include "analyzer/outlets/outlet.h"
#include "analyzer/controller_client/project_health.h"

namespace perflab::analyzer {

// Fills the outlet's outbox, sends what is due, and says when that is next so. A message that fails
// is tried again with backoff, and shows in the project's health. Errors are the lab's alone.
absl::StatusOr<absl::Time> Deliver(Outlet& outlet, const Lab& lab, const std::string& project,
                                   Health& health);

}  // namespace perflab::analyzer
