// Errors that end a pass over a project like any other, but are not counted or shown as failures,
// and the controller's refusals.
#pragma once

#include "absl/status/status.h"

namespace perflab::analyzer {

// True if a record had changed since it was read, or this analyzer no longer leads. That is
// nobody's fault, and the work is simply done again.
inline bool IsLostRace(const absl::Status& status) { return absl::IsAborted(status); }

// True if a call was cut short because the analyzer is stopping.
inline bool IsStopping(const absl::Status& status) { return absl::IsCancelled(status); }

// True if the request itself was refused, so that asking again would not help.
inline bool IsRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status);
}

}  // namespace perflab::analyzer
