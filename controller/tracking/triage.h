// What people may do to an alert. No I/O.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

absl::Status CheckTriage(const v1::TriageRequest& request);

// `request` has been checked.
void ApplyTriage(const v1::TriageRequest& request, const std::string& actor, absl::Time now,
                 v1::Alert& alert);

}  // namespace perflab::controller
