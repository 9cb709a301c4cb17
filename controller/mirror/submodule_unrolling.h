#pragma once

#include "controller/mirror/mirror.h"

namespace perflab::controller {

// Makes a commit for each step of a roll, a commit that moves submodules, so that it can be
// bisected. See perflab.v1.Tracking.UnrollSubmodules.
absl::StatusOr<v1::Unrolled> UnrollSubmodules(const std::string& commit, Mirror& mirror);

}  // namespace perflab::controller
