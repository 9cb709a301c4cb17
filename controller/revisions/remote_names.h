// Finds revisions of a pushed repository for a submitter who has no clone of it, as in a browser.
#pragma once

#include "controller/mirror/mirror.h"

namespace perflab::controller {

// Gives an id to each arm without one whose name is a commit's. The mirror's branches are only as
// new as the last push, so the repository's remotes are asked. If none of them answers, that is an
// error, and any other doubt is a warning in the run.
absl::Status LookUpNames(const Mirror::Logins& logins, Mirror& mirror, v1::Run& run);

}  // namespace perflab::controller
