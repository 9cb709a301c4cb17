// Replays launches of unchanged code, as files that a person would compare.
#pragma once

#include <filesystem>
#include <vector>

#include "formats/core/result.h"

namespace perflab::test {

// The same benchmarks in each.
using LaunchFiles = std::vector<formats::Results>;

// From a plain CSV file with the columns benchmark, launch and value.
LaunchFiles LoadLaunches(const std::filesystem::path& file);

// The later half of one of the recordings in tests/bench/launches. Settings were chosen on the
// other.
LaunchFiles HeldOutLaunches(const std::string& harness);

struct LaunchReplay {
  size_t launches = 1;  // A side.
  // Multiplied into an eighth of the benchmarks at a time, which alone are counted. 1 counts all.
  double slowdown = 1;
  bool with_history = false;  // The launches that are not compared.
};

struct FirmVerdicts {
  double share() const { return static_cast<double>(firm) / trials; }

  int trials = 0;
  int firm = 0;  // Slower, or without a slowdown Faster too.
};

// With one launch a side, over every ordered pair. With more, over as many seeded draws.
FirmVerdicts ReplayLaunches(const LaunchFiles& recorded, const LaunchReplay& replay);

}  // namespace perflab::test
