// Whether a comparison lets a change through. No I/O.
#pragma once

#include <set>
#include <span>
#include <string>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Each counts a benchmark once for every platform and diff, whichever of its metrics it is about.
struct GateCounts {
  int compared = 0;  // In a metric whose direction is known.
  int slower = 0;
  int inconclusive_worse = 0;  // Worse by more than the threshold, but inconclusive.
  int failed = 0;              // On the diff side.
  int missing = 0;             // Removed or skipped there.
  int undirected = 0;          // Changed in a metric without a direction.
  bool any_diff_uncompared = false;
  // For the wording alone.
  std::set<std::string> words_for_worse;  // "slower", "larger".
  bool only_sizes = true;                 // Among what was compared.
  bool any_inconclusive_size = false;
};

GateCounts CountForGate(std::span<const v1::Matrix> matrices);

struct GateRules {
  bool fail_on_inconclusive = false;
  bool failures_allowed = false;
};

// From the least to the most grave.
enum class GateResult : uint8_t { kPassed, kRegressed, kNothingCompared, kDiffFailed };

GateResult GateResultOf(const GateCounts& counts, GateRules rules);

// "2 slower; 1 inconclusive slowdown; 12 compared".
std::string GateSummary(const GateCounts& counts);

}  // namespace perflab::analyzer
