// Looks for damage in a whole lab. check.h has the part that reads the store's records.
#pragma once

#include <map>
#include <set>
#include <string>

#include "controller/lab/lab_state.h"
#include "perflab/v1/admin.pb.h"

namespace perflab::controller {

using CommitsByProject = std::map<std::string, std::set<std::string>>;

// The commits that each project's mirror must hold: those that were run, and watched branches'
// tips.
absl::StatusOr<CommitsByProject> NeededCommits(const Store& store);

// Checks the store's checksums and records, and the mirrors.
absl::StatusOr<v1::CheckResponse> CheckLab(LabState& lab);

}  // namespace perflab::controller
