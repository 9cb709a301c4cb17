#pragma once

#include "absl/strings/string_view.h"

namespace perflab::formats {

// A filter that excludes nothing, and that Catch2 copies into its report. It marks a run of only
// some test cases, whose benchmarks may share their names with others that the file does not show.
constexpr absl::string_view kCatch2PartialRun = "~[perflab]";

// True if a test case with these tags, as in "[sort][!benchmark]", is meant to have benchmarks.
bool HasCatch2BenchmarkTag(absl::string_view tags);

}  // namespace perflab::formats
