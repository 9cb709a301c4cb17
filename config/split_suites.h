// A suite may measure three things: what `run` reports, sizes, and the time of its build. Each has
// its own launches and takes its own number of rounds, so a run makes each a suite of its own.
#pragma once

#include "perflab/v1/lab.pb.h"

namespace perflab::config {

// The first part keeps the name, and the others are "NAME (sizes)" and "NAME (build time)".
// Splitting again changes nothing.
void SplitSuites(v1::ProjectConfig& project);

// The name that its author gave the suite that this is, or is a part of.
inline const std::string& DeclaredNameOf(const v1::Suite& suite) {
  return suite.part_of().empty() ? suite.name() : suite.part_of();
}

inline bool HasRun(const v1::Suite& suite) { return !suite.run().by_os().empty(); }
inline bool HasServer(const v1::Suite& suite) { return !suite.server().by_os().empty(); }

}  // namespace perflab::config
