// What a result file holds, whichever harness wrote it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::formats {

// Metric names that mean the same for every harness.
constexpr absl::string_view kTime = "time";                  // Wall time of one operation, in ns.
constexpr absl::string_view kCpuTime = "cpu_time";           // In ns.
constexpr absl::string_view kThroughput = "throughput";      // In the harness's own unit.
constexpr absl::string_view kAllocated = "allocated";        // By one operation, in B.
constexpr absl::string_view kAllocations = "allocations";    // Their count, in "allocs/op".
constexpr absl::string_view kPeakMemory = "peak_memory";     // In B.
constexpr absl::string_view kSize = "size";                  // Of a file or an object, in B.
constexpr absl::string_view kInstructions = "instructions";  // Of one operation.
constexpr absl::string_view kErrors = "errors";              // Of a load's requests, in %.
constexpr absl::string_view kBuildTime = "build_time";       // In ns, as are the next two.
constexpr absl::string_view kStartupTime = "startup_time";
constexpr absl::string_view kCpuTimePerRequest = "cpu_time_per_request";
constexpr absl::string_view kGen0 = "gen0";  // Garbage collections in 1,000 operations.
constexpr absl::string_view kGen1 = "gen1";
constexpr absl::string_view kGen2 = "gen2";

constexpr absl::string_view kNanoseconds = "ns";
constexpr absl::string_view kBytes = "B";
constexpr absl::string_view kCountPerOperation = "#/op";

// True for the metrics that people mean when they ask how fast something is.
inline bool IsSpeed(absl::string_view metric) {
  return metric == kTime || metric == kThroughput || metric == kCpuTimePerRequest;
}

// kUnknown is for counters whose harness does not say. It is part of a stored series' identity, so
// what their names tell is left to DirectionByName, when they are judged.
enum class Direction : uint8_t { kLowerIsBetter, kHigherIsBetter, kUnknown };

enum class Outcome : uint8_t { kOk, kFailed, kSkipped };

// What a harness states when it keeps no raw values.
struct Summary {
  double centre = 0;  // The stated median, else the stated mean, else the one value.
  std::optional<double> mean;
  std::optional<double> median;
  std::optional<double> error;  // Half the confidence interval of the mean.
  std::optional<double> stddev;
  std::optional<double> min;
  std::optional<double> max;

  bool operator==(const Summary&) const = default;
};

// One metric of one benchmark. With kOk it has samples or a summary, and every number is finite;
// otherwise it has neither, and `message` gives the harness's reason, if any.
struct Measurement {
  std::string benchmark;  // With its parameters, and ending in ": " + `variant` if there is one.
  std::string variant;    // The runtime or job, where one file holds several for one benchmark.
  std::string metric;
  std::string unit;
  Direction direction = Direction::kLowerIsBetter;
  Outcome outcome = Outcome::kOk;
  std::string message;
  std::vector<std::vector<double>> launches;  // The samples of each process start; none is empty.
  std::optional<Summary> summary;
  std::string definition;      // Changes with the benchmark's code or kind, if its harness tells.
  double last_operations = 0;  // How many its last sample ran, where a cost for each is worked out.

  bool operator==(const Measurement&) const = default;
};

// For a value that the lab measured itself.
inline Measurement SingleValueMeasurement(const std::string& benchmark, absl::string_view metric,
                                          absl::string_view unit, double value) {
  return {.benchmark = benchmark,
          .metric = std::string(metric),
          .unit = std::string(unit),
          .launches = {{value}}};
}

// What a file says of its machine and software. Empty or zero where it is silent.
struct Facts {
  std::string host;
  std::string os;          // "linux", "windows", "macos", or another family in lower case.
  std::string os_version;  // For people: "Ubuntu 22.04", "Windows 11".
  std::string arch;        // Of the process: "x64", "x86", "arm64", "arm", or as written.
  std::string processor;
  uint32_t cores = 0;
  std::string runtime;  // "CPython 3.12.0".
  std::string harness;  // With its version.

  bool operator==(const Facts&) const = default;
};

// The results in one file. Each pair of benchmark and metric appears once, in the file's order,
// with a benchmark's main metric before its others. All text is valid UTF-8.
struct Results {
  std::string path;
  std::string format;
  Facts facts;
  std::vector<Measurement> measurements;
  bool cut_off = false;  // Its harness never got to the line that ends a run.
  std::string revision;  // The commit or label that was measured, if the file says.
};

}  // namespace perflab::formats
