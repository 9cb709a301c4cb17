// What people may do to an alert. No I/O.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

absl::Status CheckTriage(const v1::TriageRequest& request);

}  // namespace perflab::controller
