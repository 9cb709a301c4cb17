// Adds up the files that a task names in place of a command.
#pragma once

#include "agent/tasks/task_runner.h"

namespace perflab::agent {

// A path that names nothing fails alone, in its Size.
TaskOutcome MeasureSizes(const v1::Task& task, const TaskContext& context);

}  // namespace perflab::agent
