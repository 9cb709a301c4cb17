// Finds the commits that changed one series. No I/O, and no state: given the same answers, it asks
// the same questions, which is how an investigation resumes.

#pragma once

#include "analyzer/investigate/prober.h"

namespace perflab::analyzer {

struct Search {
  std::string good;
  std::string bad;
  Shown whole;       // Of `bad` against `good`, which is changed.
  double least = 0;  // The size of the threshold.
  std::vector<std::string> suspects;
  uint32_t rounds_step = 2;     // Only multiples of it are balanced.
  double rounds_per_build = 0;  // That take as long as one.
};

struct Found {
  v1::Change change;  // Without movements, shares or evidence.
  // The project's commits that stand for its range, which may be a submodule's.
  v1::Range tested;
  Shown shown;  // The direct test across that range, if there was one.
};

// The reason of a change that only the two ends showed.
constexpr const char* kNotBorneOut = "further comparisons did not bear the change out";

// At least one.
absl::StatusOr<std::vector<Found>> Bisect(const Search& search, Prober& prober);

}  // namespace perflab::analyzer
