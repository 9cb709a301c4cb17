// Turns callers and callees into stacks. No I/O.
#pragma once

#include "formats/profiles/profile.h"

namespace perflab::profiles {

struct CallNode {
  Costs own;
  std::map<std::string, Costs> callers;  // What it and its callees cost when called from each.
};

// Shares each function's own cost among its callers, and theirs, by what their calls cost. That is
// exact for the nearest caller, and an estimate further out. No cost is lost or counted twice.
std::map<Stack, Costs> StacksOf(const std::map<std::string, CallNode>& graph);

}  // namespace perflab::profiles
