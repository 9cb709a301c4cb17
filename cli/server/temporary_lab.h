#pragma once

#include "cli/client/local_lab.h"

namespace perflab::cli {

// Starts a silent lab for one command's --local, and catches stop signals from then on. Only builds
// and known noise outlast it.
absl::StatusOr<std::unique_ptr<LocalLab>> StartTemporaryLab();

}  // namespace perflab::cli
