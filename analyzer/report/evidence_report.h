// Why a benchmark changed, in words. No I/O.

#pragma once

#include <span>
#include <string>
#include "common/output/page.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// Under a heading. With about `lines` lines of source, and as many of each function's code.
void WriteEvidence(const v1::Evidence& evidence, size_t lines, output::Page& page);

// They open with their summaries.
void WriteExplanations(const v1::Conclusion& conclusion, size_t lines, output::Page& page);

void WriteCodeDiffs(std::span<const v1::CodeDiff> code, size_t lines, output::Page& page);

// One side's stacks in the collapsed form that speedscope opens, in thousandths of the tree's unit.
std::string CollapsedStacks(const v1::CallTree& calls, bool of_diff);

}  // namespace perflab::analyzer
