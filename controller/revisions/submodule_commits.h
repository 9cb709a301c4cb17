#pragma once

#include "controller/mirror/mirror.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

// Adds to the run the submodules of `commit`, at every depth, and fetches those that the mirror
// lacks. `url` is where the commit came from, or empty if it was pushed.
absl::Status AddSubmodules(const std::string& commit, const std::string& url,
                           const Mirror::Logins& logins, Mirror& mirror, v1::Run& run);

}  // namespace perflab::controller
