// Finds the commit behind each of the series that changed between two revisions. No I/O.

#pragma once

#include "analyzer/investigate/confirmation.h"

namespace perflab::analyzer {

constexpr int kMostChanges = 10;

// Adds its changes to the conclusion. An error is the runner's.
absl::Status Attribute(const v1::Investigation& asked, const ConfirmedSeries& confirmed,
                       const std::string& good, const std::string& bad, ExperimentRunner& runner,
                       v1::Conclusion& conclusion);

// The whole range, for series that could not be bisected.
v1::Change UncheckedChange(const SeriesResults& remaining, const std::string& reason,
                           const std::string& good, const std::string& bad,
                           ExperimentRunner& runner);

}  // namespace perflab::analyzer
