#pragma once

#include <string>

#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// One side's stacks in the collapsed form that speedscope opens, in thousandths of the tree's unit.
std::string CollapsedStacks(const v1::CallTree& calls, bool of_diff);

}  // namespace perflab::analyzer
