// The rules of a suite's `server`, `sizes` and `build_time`, which CheckSuite applies.
#pragma once

#include "absl/status/status.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::config {

absl::Status CheckServer(const v1::Suite& suite);
absl::Status CheckBuildMeasures(const v1::Suite& suite);

}  // namespace perflab::config
