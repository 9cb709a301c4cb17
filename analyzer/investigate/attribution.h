// Puts down to commits the series that changed between two of them. No I/O.

#pragma once

#include "analyzer/investigate/confirmation.h"

namespace perflab::analyzer {

constexpr int kMostChanges = 10;

// Adds its changes to the conclusion. An error is the laboratory's.
absl::Status Attribute(const v1::Investigation& asked, const Confirmed& confirmed,
                       const std::string& good, const std::string& bad, Laboratory& laboratory,
                       v1::Conclusion& conclusion);

// The whole range, for series that could not be followed.
v1::Change UncheckedChange(const Readings& left, const std::string& reason, const std::string& good,
                           const std::string& bad, Laboratory& laboratory);

}  // namespace perflab::analyzer
