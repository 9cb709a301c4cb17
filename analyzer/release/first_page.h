#pragma once

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

constexpr size_t kMostLossesShown = 8;

// What a lead must know, in at most 70 lines whatever the size of the matrix.
void WriteFirstPage(const Report& report, output::Page& page);

// True if the first page has all of the report's notes, whole.
bool HasAllNotes(const Report& report);

}  // namespace perflab::analyzer::release
