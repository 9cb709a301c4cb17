// The harnesses that can list and filter. To add one, write a file here and list it in harness.cc.
#pragma once

#include "absl/strings/string_view.h"
#include "common/formats/harness.h"

namespace perflab::formats {

struct Adapter {
  Harness harness;

  // False for a command that chooses its benchmarks in a way that added arguments cannot narrow.
  bool (*can_narrow)(absl::string_view command) = [](absl::string_view) { return true; };
};

extern const Adapter kBenchmarkDotNetAdapter;
extern const Adapter kCatch2Adapter;
extern const Adapter kCriterionAdapter;
extern const Adapter kGoAdapter;
extern const Adapter kGoogleBenchmarkAdapter;
extern const Adapter kJmhAdapter;
extern const Adapter kPytestBenchmarkAdapter;

}  // namespace perflab::formats
