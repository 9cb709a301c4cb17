#pragma once

#include "cli/client/client.h"

namespace perflab::cli {

// Shows a run's progress until it has ended. If the wait is interrupted, a run that is the caller's
// `own` is cancelled, and any other goes on.
absl::StatusOr<v1::Run> WaitForRun(const Client& lab, v1::Run run, bool own);

}  // namespace perflab::cli
