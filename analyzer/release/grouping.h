// Which benchmarks moved together, and which come first.
#pragma once

#include <span>

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

// `entries` are of one section. The broadest group comes first, and of equals the largest change.
std::vector<Group> Grouped(std::vector<Entry> entries, std::span<const LinkedAlert> alerts);

// The median amount of the shifts that went one way, so that one bad cell does not decide it.
// 0 if none did.
double TypicalAmount(std::span<const Entry> entries, v1::Verdict way);

// "Perf_Uri" for "Perf_Uri.Ctor(size: 1)", and "sort" for "BM_sort_ints" and "sort(8)".
std::string FamilyOf(const std::string& benchmark);

}  // namespace perflab::analyzer::release
