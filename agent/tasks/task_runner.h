// Runs one command of a job.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "agent/machine/platform.h"
#include "agent/tasks/log_reader.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

struct TaskContext {
  std::filesystem::path data;     // The agent's folder, after PrepareLauncher.
  std::filesystem::path scratch;  // Emptied for each task.
  std::filesystem::path workspace;
  std::optional<JobUser> user;
  std::vector<int> cpus;              // Empty for any.
  command::PlaceholderValues values;  // For placeholders, beside the task's own.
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
  bool exited_with_error = false;  // As opposed to crashing, being killed or never starting.
};

TaskOutcome FailedOutcome(const std::string& failure);

// Turns an error that is the user's fault into a failed outcome. Any that remains is the machine's.
absl::StatusOr<TaskOutcome> WithBadInputAsFailure(absl::StatusOr<TaskOutcome> outcome);

// The command's own failure is in the result; InvalidArgument is the user's fault too, and any
// other error is the machine's.
absl::StatusOr<TaskOutcome> RunTask(const v1::Task& task, const TaskContext& context);

// The same, but it is stopped after `limit`, which is no failure.
absl::StatusOr<TaskOutcome> RunTaskFor(absl::Duration limit, const v1::Task& task,
                                       const TaskContext& context);

// The task's {files}, which {output} is in.
std::filesystem::path FilesFolder(const TaskContext& context);

// What the placeholders in the task's command stand for.
command::PlaceholderValues ValuesOf(const v1::Task& task, const TaskContext& context);

// A task that others run beside. For one thread. Errors are as RunTask's.
class RunningTask {
 public:
  static absl::StatusOr<std::unique_ptr<RunningTask>> Start(v1::Task task, TaskContext context);

  // Waits for `wait` at most. True once the command has ended, or has been given up.
  bool HasEnded(absl::Duration wait = absl::ZeroDuration());

  TreeUsage UsageSoFar() const { return tree_->UsageSoFar(); }

  // Gives the command this long to end in good order.
  void AskToStop(absl::Duration grace);

  // Kills whatever still runs. If the command did, nothing is collected. To be called once.
  absl::StatusOr<TaskOutcome> Finish();

  // Use Start.
  RunningTask(v1::Task task, TaskContext context, system::Descriptor log, system::Descriptor out);

 private:
  void ForwardLines();
  // Why the command must not go on, if it must not.
  std::optional<std::string> ReasonToKill() const;
  std::string LogTail() const;

  const v1::Task task_;
  const TaskContext context_;
  const system::Descriptor log_file_;
  const system::Descriptor stdout_file_;
  LogReader log_;
  LogReader standard_output_;
  const absl::Duration timeout_;
  absl::Time start_;
  std::unique_ptr<ProcessTree> tree_;
  std::optional<ProcessExit> exit_;
  bool ended_by_itself_ = false;
};

}  // namespace perflab::agent
