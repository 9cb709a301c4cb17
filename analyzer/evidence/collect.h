// Finds out what a culprit did to one benchmark. No I/O.

#pragma once

#include "analyzer/investigate/laboratory.h"

namespace perflab::analyzer {

struct Culprit {
  v1::RunRequest request;  // Of its parent and itself, for the one series.
  const Reading& series;
  double ratio;           // Of that series' speed.
  const Outcome& direct;  // Of a paired run of the two.
};

// An error is the laboratory's.
absl::StatusOr<v1::Evidence> CollectEvidence(const Culprit& culprit, Laboratory& laboratory);

}  // namespace perflab::analyzer
