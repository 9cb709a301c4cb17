// Runs one command of a job.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

struct TaskContext {
  std::filesystem::path data;  // The agent's folder, after PrepareLauncher.
  std::filesystem::path workspace;
  // A timed task's log is held back until it ends, so that the agent stays quiet meanwhile.
  bool timed = false;
  std::function<bool()> abandoned;  // Asked a few times a second.
  std::function<void(std::string)> log;
};

struct TaskOutcome {
  v1::StepResult result;  // Without its tag.
  std::string collected;
};

// The command's own failure is in the result; an error means that the agent could not do its part.
absl::StatusOr<TaskOutcome> RunTask(const v1::Task& task, const TaskContext& context);

}  // namespace perflab::agent
