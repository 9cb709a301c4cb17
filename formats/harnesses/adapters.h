// The harnesses that can list and filter. To add one, write a file here and list it in harness.cc.
#pragma once

#include "absl/strings/string_view.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/timing.h"

namespace perflab::formats {

struct Adapter {
  Harness harness;

  // False for a command that chooses its benchmarks in a way that added arguments cannot narrow.
  bool (*can_narrow)(absl::string_view command) = [](absl::string_view) { return true; };
};

Adapter BenchmarkDotNetAdapter();
Adapter Catch2Adapter();
Adapter CriterionAdapter();
Adapter GoAdapter();
Adapter GoogleBenchmarkAdapter();
Adapter JmhAdapter();
Adapter PytestBenchmarkAdapter();

}  // namespace perflab::formats
