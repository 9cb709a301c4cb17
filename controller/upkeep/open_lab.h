#pragma once

#include <filesystem>
#include <memory>

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// Opens the store in `data`, migrates it if it is old, and takes up the jobs and deletions that the
// last controller left unfinished.
absl::StatusOr<std::unique_ptr<LabState>> OpenLab(const std::filesystem::path& data,
                                                  SchedulerLimits limits, RocksOptions options);

}  // namespace perflab::controller
