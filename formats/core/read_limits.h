// What one read may hold. docs/reference/formats.md lists these for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace perflab::formats {

constexpr uint64_t kMaxInputBytes = uint64_t{512} << 20U;  // After archives are expanded.
constexpr int kMaxArchiveDepth = 4;
constexpr size_t kMaxFiles = 200'000;
constexpr size_t kMaxMetricsPerBenchmark = 1'000;
constexpr size_t kMaxRevisionsInHistory = 1'000'000;

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
// A few bytes can ask for this many, and a fuzzer would spend its time filling memory.
constexpr uint64_t kMaxSamples = 100'000;
constexpr uint64_t kMaxMeasurements = 2'000;
#else
constexpr uint64_t kMaxSamples = 100'000'000;
constexpr uint64_t kMaxMeasurements = 2'000'000;
#endif

// What the files of one read have used so far.
struct ReadUsage {
  uint64_t samples = 0;
  uint64_t measurements = 0;
  uint64_t copied_bytes = 0;  // Names and companions, which repeat their input many times over.
};

}  // namespace perflab::formats
