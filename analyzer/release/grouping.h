// Which benchmarks moved together, and which come first.
#pragma once

#include <span>

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

// `entries` are of one section. The broadest group comes first, and of equals the largest change.
std::vector<Group> GroupEntries(std::vector<Entry> entries, std::span<const LinkedAlert> alerts);

// Over the changes that have this verdict, so that one bad cell does not decide it. 0 if none has.
double MedianLogRatio(std::span<const Entry> entries, v1::Verdict verdict);

}  // namespace perflab::analyzer::release
