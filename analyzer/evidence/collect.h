// Finds out what a change did to one benchmark. No I/O.

#pragma once

#include "analyzer/experiment/experiment_runner.h"

namespace perflab::analyzer {

// The difference between two revisions that is to be explained, in one series.
struct Difference {
  // The one that measured the series, as a run has it. Empty if that is not known.
  v1::Suite Suite() const;

  v1::RunRequest request;          // Of both sides, for the one series.
  const SeriesResult& measured;    // As a paired run of the two measured it.
  const ExperimentResult& direct;  // That run.
};

// No more evidence is collected once a conclusion is this large, so that it fits a message.
constexpr size_t kMostEvidenceBytes = size_t{2} << 20U;

// An error is the runner's.
absl::StatusOr<v1::Evidence> CollectEvidence(const Difference& difference,
                                             ExperimentRunner& runner);

}  // namespace perflab::analyzer
