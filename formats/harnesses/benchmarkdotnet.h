#pragma once

#include "absl/strings/string_view.h"

namespace perflab::formats {

// The name of its format, and so of its harness.
constexpr absl::string_view kBenchmarkDotNet = "benchmarkdotnet";

}  // namespace perflab::formats
