// Why a benchmark changed, in words. No I/O.

#pragma once

#include <span>
#include <string>
#include "common/output/page.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// Under a heading. With about `lines` lines of source, and as many of each function's code.
void WriteEvidence(const v1::Evidence& evidence, size_t lines, output::Page& page);

// All their summaries first, and then the evidence of each.
void WriteExplanations(const v1::Conclusion& conclusion, size_t lines, output::Page& page);

void WriteCodeDiffs(std::span<const v1::CodeDiff> code, size_t lines, output::Page& page);

}  // namespace perflab::analyzer
