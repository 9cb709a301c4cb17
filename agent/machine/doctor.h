#pragma once

#include <ostream>
#include <vector>
#include "absl/status/status.h"

namespace perflab::agent {

// Measures this machine for a few seconds, on `cpus` if any are given, and says what to change.
absl::Status RunDoctor(const std::vector<int>& cpus, std::ostream& out);

}  // namespace perflab::agent
