// Reads the text that sampling profilers print. No I/O.
//
// Each gives kTimeNs and kWaitingNs in proportion to its samples, and not for one operation.

#pragma once

#include "absl/strings/string_view.h"
#include "common/profiles/profile.h"

namespace perflab::profiles {

// `perf script --no-demangle --no-inline`, of a recording with call graphs.
Profile ReadPerfScript(absl::string_view text);

// `go tool pprof -traces -lines -unit=ms`.
Profile ReadGoTraces(absl::string_view text);

// `jfr summary`, and then `jfr print`.
Profile ReadFlightRecording(absl::string_view text);

}  // namespace perflab::profiles
