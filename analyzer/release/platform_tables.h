// A release report's totals, by platform or by kind of platform.
#pragma once

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

// The most rows that the overview has, apart from its total.
constexpr size_t kMostPlatformRows = 10;

// For the first page: a row for each platform, or if they are too many, for each system and
// architecture.
output::TextTable OverviewTable(const Report& report);

// Every platform that is among the first `most`, with its counts and its mean.
output::TextTable PlatformTable(const Report& report, size_t most);

}  // namespace perflab::analyzer::release
