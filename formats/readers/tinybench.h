#pragma once

#include "formats/core/collector.h"

namespace perflab::formats {

// A task's result in any version of tinybench, which Vitest passes on.
void ReadTinybenchResult(Json result, size_t benchmark, Collector& out);

}  // namespace perflab::formats
