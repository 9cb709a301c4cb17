// How instructions are attributed to one operation, harness by harness. docs/design/measuring.md
// gives the reasons.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/profiles/callgrind.h"

namespace perflab::profiles {

enum class CountingMethod : uint8_t {
  kLaunch,  // The launch is the operation.
  kLoop,    // The harness's timed loop can be seen from outside.
  kGo,      // By launches with few operations and with many.
  kRate,    // Estimated from the rate of instructions and the time of an operation.
};

// An empty format is taken for Google Benchmark's, which need not show in a command.
CountingMethod CountingMethodOf(absl::string_view format);

// How many nanoseconds of the harness's clock stand for one instruction, under hardware counters.
int ClockScaleOf(absl::string_view format);

// Those that make Callgrind dump around the timed loop, or else before a fork or an exec.
std::vector<std::string> CallgrindDumpOptions(absl::string_view format);

// For each result in turn, the dumps of its last sample.
std::vector<std::vector<Dump>> LastSamples(absl::string_view format, std::span<const Dump> dumps);

}  // namespace perflab::profiles
