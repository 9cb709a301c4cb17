// Reads the text that sampling profilers print. No I/O.
//
// Each gives kTimeNs and kWaitingNs in proportion to its samples, and not for one operation.
#pragma once

#include "absl/strings/string_view.h"
#include "formats/profiles/profile.h"

namespace perflab::profiles {

// `perf script --no-demangle --no-inline`, of a recording with call graphs at 999 Hz.
Profile ReadPerfScript(absl::string_view text);

// The stack for what Go's samples lack of the whole time, if that is much.
constexpr const char* kOffProcessor = "time off the processor";

// `go tool pprof -traces -lines -unit=ms`.
Profile ReadGoTraces(absl::string_view text);

// `jfr summary`, and then `jfr print`.
Profile ReadFlightRecording(absl::string_view text);

}  // namespace perflab::profiles
