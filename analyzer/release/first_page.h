#pragma once

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

// The rows that a table of the first page has at most.
constexpr size_t kMostPlatformRows = 10;
constexpr size_t kMostLossesShown = 8;

// What a lead must know, in at most 70 lines whatever the size of the matrix.
void WriteFirstPage(const Report& report, output::Page& page);

// True if the first page has all of the report's notes, whole.
bool HasAllNotes(const Report& report);

// Every platform that is among the first `most`, with its counts and its mean.
output::TextTable PlatformTable(const Report& report, size_t most);

}  // namespace perflab::analyzer::release
