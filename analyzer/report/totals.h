// Counts of verdicts, with geometric means. Each benchmark counts by its main metric.
#pragma once

#include <string>

#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// For each platform, then the better and the worse over all of them.
void WriteSummary(const v1::Matrix& matrix, output::Page& page);

// By architecture, operating system and namespace.
void WriteBreakdown(const v1::Matrix& matrix, output::Page& page);

// "System.Text" for "System.Text.Perf_Encoding.GetBytes(size: 16)"; a Go benchmark's package; what
// precedes the last "::". Empty if the name has none.
std::string NamespaceOf(const std::string& benchmark);

}  // namespace perflab::analyzer
