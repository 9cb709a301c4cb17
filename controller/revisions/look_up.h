// Finds revisions of a pushed repository for a submitter who has no clone of it, as in a browser.
#pragma once

#include "controller/revisions/mirror.h"

namespace perflab::controller {

// Gives an id to each arm without one whose name is a commit's. The mirror's branches are only as
// new as the last push, so a branch is an error unless one of the repository's remotes answers.
absl::Status LookUpNames(const Mirror::Logins& logins, Mirror& mirror, v1::RunRequest& request);

}  // namespace perflab::controller
