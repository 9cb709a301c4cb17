#pragma once

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// The lab's state in Prometheus's text format. docs/guides/back-up-and-monitor.md lists the
// metrics.
absl::StatusOr<std::string> MetricsOf(LabState& lab);

}  // namespace perflab::controller
