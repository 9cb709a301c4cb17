// What one benchmark needs next, given its launches so far. No I/O, and no state.
// docs/design/measuring.md gives the rules and their reasons.
#pragma once

#include <string>
#include <vector>

#include "analyzer/pacing/benchmark_rounds.h"

namespace perflab::analyzer {

// How long a job's first rounds may take in all, and its rechecks likewise.
absl::Duration BudgetOf(const v1::RunRequest& request);

// The rounds to launch next.
struct NextRounds {
  bool is_settled() const { return rounds == 0; }

  v1::Method method;
  uint32_t rounds = 0;
  bool recheck = false;
  bool has_verdicts = false;  // So the run's budget may end it here.
  // For the estimate of the time left: the rounds that it will likely take, and the time of each.
  double expected_rounds = 0;
  absl::Duration round_time;
};

// Without `may_add_rounds` it stops at a decision point, though a recheck may follow.
NextRounds DecideNextRounds(const PacedBenchmark& benchmark, bool may_add_rounds = true);

struct JudgedCell {
  const v1::Subject* subject = nullptr;
  uint32_t arm = 0;
  v1::Cell cell;
};

// As its matrix will have them.
std::vector<JudgedCell> CellsOf(const PacedBenchmark& benchmark);

}  // namespace perflab::analyzer
