// Finds the commits that changed one series. No I/O, and no state: given the same results, it asks
// for the same probes, which is how an investigation resumes. next_commit.h chooses each probe.

#pragma once

#include "analyzer/investigate/prober.h"

namespace perflab::analyzer {

struct BisectRequest {
  std::string good;
  std::string bad;
  ProbeResult whole;     // Of `bad` against `good`. It shows a change.
  double threshold = 0;  // The size of the threshold.
  std::vector<std::string> suspects;
  uint32_t rounds_step = 2;     // Only multiples of it are balanced.
  double rounds_per_build = 0;  // How many rounds take as long as one build.
};

struct FoundChange {
  v1::Change change;  // Without movements, shares or evidence.
  // The project's commits that stand for its range, which may be a submodule's.
  v1::Range tested;
  ProbeResult measurement;  // The direct test across that range, if there was one.
};

// The reason of a change that only the two ends showed.
constexpr const char* kNotReproducedReason = "further comparisons did not bear the change out";

// Gives at least one.
absl::StatusOr<std::vector<FoundChange>> Bisect(const BisectRequest& request, Prober& prober);

}  // namespace perflab::analyzer
