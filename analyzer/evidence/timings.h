// What paired runs measured of the benchmark that is being explained. No I/O.

#pragma once

#include <optional>
#include "analyzer/evidence/collect.h"
#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Of one operation.
struct Timings {
  // Of its time or rate, in a result that the runner owns. Null if it has neither.
  const v1::Cell* cell = nullptr;
  BySide<double> time = {};
  std::optional<BySide<double>> cpu_time;
  std::optional<BySide<double>> allocated_bytes;
  std::optional<BySide<double>> peak_bytes;
  // Of a server's `time`, the part off the processor. Unset unless that is most of the change.
  std::optional<BySide<double>> waiting;
  bool changed = false;       // The time did, beyond doubt.
  bool is_of_launch = false;  // As for a timed command.
};

// Adds them to the evidence too. It has a counted series timed, and an error is the runner's.
absl::StatusOr<Timings> CollectTimings(const Difference& difference, ExperimentRunner& runner,
                                       v1::Evidence& evidence);

}  // namespace perflab::analyzer
