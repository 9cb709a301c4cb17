// Runs one command of a job.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "agent/platform.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

struct TaskContext {
  std::filesystem::path data;     // The agent's folder, after PrepareLauncher.
  std::filesystem::path scratch;  // Emptied for each task.
  std::filesystem::path workspace;
  std::optional<JobUser> user;
  std::vector<int> cpus;  // Empty for any.
  // A timed task's log is held back until it ends, so that the agent stays quiet meanwhile.
  bool timed = false;
  std::function<bool()> abandoned;              // Asked a few times a second.
  std::function<void()> still_running = [] {};  // Called as often.
  std::function<void(std::string)> log;
};

struct TaskOutcome {
  v1::StepResult result;  // Without its tag.
  std::string collected;
  absl::Duration tree_cpu_time;
};

// The command's own failure is in the result; InvalidArgument is the user's fault too, and any
// other error is the machine's.
absl::StatusOr<TaskOutcome> RunTask(const v1::Task& task, const TaskContext& context);

}  // namespace perflab::agent
