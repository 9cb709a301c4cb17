// Has the lab run its tools on both sides of a difference. No I/O.

#pragma once

#include "analyzer/evidence/collect.h"
#include "analyzer/evidence/inspection_files.h"
#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Refers to all that it is given, and notes in the evidence what could not be collected.
class Inspector {
 public:
  Inspector(const Difference& difference, ExperimentRunner& runner, v1::Evidence& evidence)
      : difference_(difference), runner_(runner), evidence_(evidence) {}

  const v1::ProjectConfig& config() const { return difference_.request.config(); }

  // An error is the runner's.
  absl::StatusOr<BySide<InspectionFiles>> Inspect(v1::Inspection inspection);

  // True if the tool failed on either side.
  bool NoteError(const BySide<InspectionFiles>& sides, absl::string_view tool,
                 absl::string_view missing);

 private:
  const Difference& difference_;
  ExperimentRunner& runner_;
  v1::Evidence& evidence_;
};

}  // namespace perflab::analyzer
