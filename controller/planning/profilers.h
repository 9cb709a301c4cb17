// Puts launches under drivers/native/profile.sh, and under pytest's plugin. No I/O.

#pragma once

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::controller {

// `tool` is one of that script's, and `format` the suite's. `benchmark` may be empty for all that
// the launch selects.
void RunUnderProfiler(absl::string_view tool, absl::string_view format,
                      const std::string& benchmark, v1::Task& task);

// For how long a harness measures while its instructions are counted.
absl::Duration CountingLength(absl::string_view format);

void AddPytestPlugin(v1::Task& task);

// Has perf or Callgrind watch the server while it is under load.
void ProfileServer(absl::string_view tool, v1::Service& service);

}  // namespace perflab::controller
