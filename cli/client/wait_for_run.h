#pragma once

#include "cli/client/lab_client.h"

namespace perflab::cli {

// Shows a run's progress until it has ended. If this process is asked to stop, the run is
// cancelled with `cancel_on_stop`, and otherwise goes on.
absl::StatusOr<v1::Run> WaitForRun(const LabClient& lab, v1::Run run, bool cancel_on_stop);

}  // namespace perflab::cli
