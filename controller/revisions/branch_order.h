#pragma once

#include <span>
#include <string>
#include <vector>

#include "perflab/v1/lab.pb.h"

namespace perflab::controller {

// Those of `revisions` that are on a branch, newest first, whatever order they arrived in.
// Commits follow `first_parents`, the branch's line from its tip, even where their dates disagree.
// Labels that are dated and on `branch` fall among them by date; undated ones come before all
// others if they have an ordinal, and otherwise have no place.
std::vector<v1::Revision> InBranchOrder(std::span<const v1::Revision> revisions,
                                        std::span<const std::string> first_parents,
                                        const std::string& branch);

}  // namespace perflab::controller
