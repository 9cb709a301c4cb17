#pragma once

#include "absl/time/time.h"

namespace perflab::controller {

// Measurements are kept for good. These are not.
struct Retention {
  absl::Duration logs = absl::Hours(90 * 24);
  absl::Duration raw_files = absl::Hours(365 * 24);
};

}  // namespace perflab::controller
