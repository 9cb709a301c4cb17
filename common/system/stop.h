// The process-wide request to stop. Any thread may use it.
#pragma once

#include "absl/time/time.h"

namespace perflab::system {

// From now on SIGINT, SIGTERM and SIGHUP request a stop instead of ending the process.
// Must be called before the rest.
void CatchStopSignals();

void RequestStop();

// Requests a stop once standard input has been closed.
void StopWhenInputEnds();

// True if a stop has been requested, now or within `timeout`.
bool WaitForStop(absl::Duration timeout);

inline bool StopRequested() { return WaitForStop(absl::ZeroDuration()); }

}  // namespace perflab::system
