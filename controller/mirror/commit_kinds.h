#pragma once

#include "common/git/git.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

// Sorts the line's commits by what they change, into `empty`, `documents` and `rolls`. A roll is a
// commit that moves a submodule.
absl::Status ClassifyCommits(const git::Git& git, v1::Commits& line);

}  // namespace perflab::controller
