// Runs one step that has a server: starts it, warms it up, puts it under load, and stops it.
#pragma once

#include <functional>
#include <optional>

#include "agent/tasks/task_runner.h"

namespace perflab::agent {

// Has another machine make the load. The request lacks only its lease and number. Empty once
// `give_up`, which is asked a few times a second, says so.
using RemoteLoad = std::function<absl::StatusOr<std::optional<v1::LoadResult>>(
    v1::LoadRequest request, const std::function<bool()>& give_up)>;

// Errors are as RunTask's.
absl::StatusOr<TaskOutcome> RunService(const v1::Step& step, const TaskContext& context,
                                       const RemoteLoad& remote_load);

}  // namespace perflab::agent
