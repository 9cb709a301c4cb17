#pragma once

#include "controller/mirror/mirror.h"

namespace perflab::controller {

// As perflab.v1.Tracking.UnrollSubmodules.
absl::StatusOr<v1::Unrolled> UnrollSubmodules(const std::string& commit, Mirror& mirror);

}  // namespace perflab::controller
