#pragma once

#include "controller/store/store.h"
#include "perflab/v1/result.pb.h"

namespace perflab::controller {

// Whether detection has yet to see a launch.
enum class LaunchOrigin : uint8_t { kNew, kMigrated };

// Adds to `batch` what a whole launch does to its project's series, and to the log of changes.
// Only imports and routine jobs have any. The launches of one job, and a project's imports, must
// be added and written one batch at a time.
absl::Status AddPoints(const Store& store, const std::string& project, const v1::Launch& launch,
                       LaunchOrigin origin, Batch& batch);

}  // namespace perflab::controller
