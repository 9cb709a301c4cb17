// The metric that `--measure instructions` gives.

#pragma once

#include "absl/strings/string_view.h"
#include "formats/core/result.h"
#include "perflab/v1/result.pb.h"

namespace perflab::model {

// A unit is part of a series' identity, so counts of different sources never meet.
constexpr absl::string_view kCallgrindUnit = "instr (Callgrind)";
constexpr absl::string_view kCountersUnit = "instr (counters)";
constexpr absl::string_view kEstimatedCountersUnit = "instr (counters, estimated)";

// Counts hardly vary, so three rounds usually settle them.
constexpr uint32_t kFewestCountedRounds = 3;

// False for a metric of that name that a harness reports, of which nothing is known.
inline bool IsInstructionCount(const v1::Subject& subject) {
  return subject.metric() == formats::kInstructions &&
         (subject.unit() == kCallgrindUnit || subject.unit() == kCountersUnit ||
          subject.unit() == kEstimatedCountersUnit);
}

}  // namespace perflab::model
