#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace perflab::controller {

// Measurements are kept for good. These are not.
struct Retention {
  absl::Duration logs = absl::Hours(90 * 24);
  absl::Duration raw_files = absl::Hours(365 * 24);
};

class Store;

// Deletes the logs and raw files that are older than their retention.
absl::Status DeleteExpired(Store& store, const Retention& retention, absl::Time now);

}  // namespace perflab::controller
