// Rules that span the .NET results of one read.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "formats/files/cross_file_rules.h"

namespace perflab::formats {

// The .NET lab writes a benchmark's run three times: in BenchmarkDotNet's report, in its own report
// and in a combined one. This keeps the first of those that is present. It also drops the second
// copy of a monthly run's file that is present both packed and unpacked.
void DropRepeatedDotNetRuns(std::vector<ParsedFile>& files);

// Refuses a benchmark that is there for several .NET versions, or from several machines' uploads.
absl::Status CheckOneDotNetPlatform(const std::vector<ParsedFile>& files);

}  // namespace perflab::formats
