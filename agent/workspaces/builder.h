// Makes a workspace: from the cache, from the nearest earlier build, or from nothing.
#pragma once

#include <functional>

#include "agent/tasks/task_runner.h"
#include "agent/workspaces/build_cache.h"

namespace perflab::agent {

// Saves a commit's files, or else its .git folder, as the archive `to`.
using FetchSource = std::function<absl::Status(const std::string& commit, bool git,
                                               const std::filesystem::path& to)>;

// Errors are as RunTask's. The context needs no workspace.
absl::StatusOr<TaskOutcome> MakeWorkspace(const std::string& key, const v1::Build& build,
                                          TaskContext context, const FetchSource& fetch,
                                          BuildCache& cache);

}  // namespace perflab::agent
