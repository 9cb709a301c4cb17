// Sorts a lab's records into a comparison. No I/O.
#pragma once

#include <map>
#include <vector>

#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

struct LabRecords {
  std::vector<v1::Launch> launches;
  std::map<uint32_t, v1::Subject> subjects;
  std::vector<v1::Run> runs;  // With their jobs, newest first.
  std::vector<v1::Machine> machines;
};

// For CompareArms. The arms are the run's, and the options are complete.
v1::Matrix MatrixHeadingOf(const v1::Run& run, BySide<uint32_t> arms,
                           const v1::MatrixOptions& options);

// Two arms of the one run in `records`, which must outlive the result. One arm, given twice, is on
// the diff side alone.
Comparison CompareArms(const LabRecords& records, BySide<uint32_t> arms, v1::Matrix heading);

// Everything in `records` that measures the sides of `heading`.
Comparison CompareStored(const LabRecords& records, v1::Matrix heading);

}  // namespace perflab::analyzer
