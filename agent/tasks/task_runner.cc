#include "agent/tasks/task_runner.h"

#include <algorithm>
#include <mutex>

#include "agent/machine/platform.h"
#include "common/archive/archive.h"
#include "common/command/placeholders.h"
#include "common/protocol/capabilities.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/status/status.h"
#include "common/system/environment.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// A command stuck in a printing loop must not fill the disk.
constexpr uint64_t kMostPrintedBytes = 1024 * system::kMiB;
constexpr uint64_t kBuildLogBudget = 8 * system::kMiB;
constexpr uint64_t kLaunchLogBudget = uint64_t{16} << 10U;
constexpr absl::Duration kPollInterval = absl::Milliseconds(200);

system::SpawnOptions SpawnOptionsFor(const v1::Task& task, const TaskContext& context) {
  const std::filesystem::path& workspace = context.workspace;
  const command::PlaceholderValues values = ValuesOf(task, context);
  command::ExpandedCommand expanded = command::Expand(task.command(), values, NativeShell());
  std::vector<std::string> arguments;
  for (const std::string& word : task.wrapper())
    arguments.push_back(command::ExpandText(word, {{"files", {FilesFolder(context).string()}}}));
  arguments.insert(arguments.end(), expanded.arguments.begin(), expanded.arguments.end());
  system::SpawnOptions spawn{.arguments = std::move(arguments),
                             .directory = workspace / task.directory()};
  spawn.environment["PERFLAB_CONNECTION"] = std::nullopt;
  if (context.user) {
    spawn.environment["HOME"] = context.user->home;
    spawn.environment["USER"] = spawn.environment["LOGNAME"] = context.user->name;
  }
  spawn.environment["PWD"] = spawn.directory.string();
  // Or git would take a repository above the agent's folder for the checkout's own.
  spawn.environment["GIT_CEILING_DIRECTORIES"] = workspace.string();
  for (const auto& [name, value] : task.env()) {
    spawn.environment[name] = command::ExpandText(value, values);
  }
  for (const auto& [name, value] : expanded.environment) spawn.environment[name] = value;
  for (const auto& [name, value] : task.secrets()) spawn.environment[name] = value;
  return spawn;
}

// Named after the first file, so that each kind of task has a folder of its own.
std::filesystem::path SupportFolder(const v1::Task& task, const std::filesystem::path& data) {
  constexpr size_t kNameLength = 8;
  const auto name_of = [](const auto& file) { return file.first; };
  const std::string first_name = name_of(*std::ranges::min_element(task.files(), {}, name_of));
  return data / "files" / rpc::Digest(first_name).substr(0, kNameLength);
}

// Writes the files that the controller sent with the task, and adds their folder to the search path
// that the task names. Launches that run at once share them, so an unchanged file is left alone.
absl::Status WriteSupportFiles(const v1::Task& task, const std::filesystem::path& data,
                               system::SpawnOptions& spawn) {
  const std::filesystem::path folder = SupportFolder(task, data);
  static std::mutex writing;
  const std::lock_guard lock(writing);
  for (const auto& [name, bytes] : task.files()) {
    const std::filesystem::path file = (folder / name).lexically_normal();
    if (!file.string().starts_with(folder.string()))
      return BadInput(text::Quoted(name), " leads out of its folder");
    if (system::ReadFile(file, system::kMiB).value_or("") == bytes) continue;
    RETURN_IF_ERROR(system::MakeFolder(file.parent_path()));
    RETURN_IF_ERROR(system::WriteFile(file, bytes));
  }
  std::optional<std::string>& paths = spawn.environment[task.files_variable()];
  if (!paths) paths = system::Environment(task.files_variable().c_str());
  const char* separator = NativeShell() == command::Shell::kCmd ? ";" : ":";
  absl::StrAppend(&*paths, paths->empty() ? "" : separator, folder.string());
  return absl::OkStatus();
}

absl::StatusOr<std::string> Collect(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    return archive::PackFolder(path, protocol::kMostCollectedBytes);
  if (!std::filesystem::is_regular_file(path, ignored)) return std::string();
  return system::ReadFile(path, protocol::kMostCollectedBytes);
}

}  // namespace

TaskOutcome FailedOutcome(const std::string& failure) {
  TaskOutcome outcome;
  outcome.result.set_failure(failure);
  return outcome;
}

absl::StatusOr<TaskOutcome> WithBadInputAsFailure(absl::StatusOr<TaskOutcome> outcome) {
  if (!absl::IsInvalidArgument(outcome.status())) return outcome;
  return FailedOutcome(text::ValidUtf8(outcome.status().message()));
}

std::filesystem::path FilesFolder(const TaskContext& context) { return context.scratch / "job"; }

command::PlaceholderValues ValuesOf(const v1::Task& task, const TaskContext& context) {
  command::PlaceholderValues values = context.values;
  values["output"] = {(FilesFolder(context) / "output").string()};
  for (const auto& [name, value] : task.values())
    values[name].assign(value.words().begin(), value.words().end());
  for (const auto& [name, folder] : task.folders())
    values[name] = {(context.workspace / folder).string()};
  return values;
}

absl::StatusOr<TaskOutcome> RunTask(const v1::Task& task, const TaskContext& context) {
  return RunTaskFor(absl::InfiniteDuration(), task, context);
}

absl::StatusOr<TaskOutcome> RunTaskFor(absl::Duration limit, const v1::Task& task,
                                       const TaskContext& context) {
  ASSIGN_OR_RETURN(const auto running, RunningTask::Start(task, context));
  const absl::Time end = protocol::SteadyNow() + limit;
  for (absl::Duration left = limit; left > absl::ZeroDuration();
       left = end - protocol::SteadyNow()) {
    if (running->HasEnded(std::min(left, kPollInterval))) break;
  }
  return running->Finish();
}

RunningTask::RunningTask(v1::Task task, TaskContext context, system::Descriptor log,
                         system::Descriptor out)
    : task_(std::move(task)),
      context_(std::move(context)),
      log_file_(std::move(log)),
      stdout_file_(std::move(out)),
      log_(log_file_, context_.timed ? kLaunchLogBudget : kBuildLogBudget),
      standard_output_(stdout_file_, 0),
      timeout_(protocol::FromProto(task_.timeout())) {}

absl::StatusOr<std::unique_ptr<RunningTask>> RunningTask::Start(v1::Task task,
                                                                TaskContext context) {
  RETURN_IF_ERROR(system::RemoveTree(context.scratch));
  RETURN_IF_ERROR(system::MakeFolder(FilesFolder(context)));
  if (context.user) RETURN_IF_ERROR(ChangeOwner(*context.user, FilesFolder(context)));
  ASSIGN_OR_RETURN(system::Descriptor log, system::CreateLog(context.scratch / "log"));
  ASSIGN_OR_RETURN(system::Descriptor out, system::CreateLog(context.scratch / "stdout"));
  system::SpawnOptions spawn = SpawnOptionsFor(task, context);
  if (!task.files().empty()) RETURN_IF_ERROR(WriteSupportFiles(task, context.data, spawn));
  const bool collects_stdout = task.collect() == v1::Task::COLLECT_STDOUT;
  spawn.descriptors = {-1, collects_stdout ? out.get() : log.get(), log.get()};
  auto running = std::make_unique<RunningTask>(std::move(task), std::move(context), std::move(log),
                                               std::move(out));
  const TaskContext& own = running->context_;
  ASSIGN_OR_RETURN(running->tree_,
                   StartProcessTree(own.data, std::move(spawn), own.user, own.cpus));
  running->start_ = protocol::SteadyNow();
  return running;
}

void RunningTask::ForwardLines() {
  for (std::string lines = log_.NextLines(); !lines.empty(); lines = log_.NextLines())
    context_.log(lines);
}

std::optional<std::string> RunningTask::ReasonToKill() const {
  if (context_.abandoned()) return "was stopped";
  if (protocol::SteadyNow() - start_ >= timeout_)
    return absl::StrCat("timed out after ", absl::FormatDuration(timeout_), " and was killed");
  if (log_.size() + standard_output_.size() > kMostPrintedBytes)
    return "printed more than 1 GiB and was killed";
  return std::nullopt;
}

bool RunningTask::HasEnded(absl::Duration wait) {
  if (exit_) return true;
  exit_ = tree_->Wait(std::min(timeout_, wait));
  if (exit_) {
    ended_by_itself_ = true;
  } else if (std::optional<std::string> reason = ReasonToKill()) {
    exit_ = ProcessExit{.failure = *std::move(reason)};
  } else if (context_.timed) {
    context_.still_running();
  } else {
    ForwardLines();
  }
  return exit_.has_value();
}

void RunningTask::AskToStop(absl::Duration grace) {
  if (ended_by_itself_ || !tree_->AskToStop()) return;
  if (const std::optional<ProcessExit> exit = tree_->Wait(grace)) {
    exit_ = exit;
    ended_by_itself_ = true;
  }
}

std::string RunningTask::LogTail() const {
  if (log_.size() == 0) return standard_output_.Tail();
  // Some harnesses name a failed or skipped benchmark only in their log, and long before its end.
  return task_.collect_despite_exit() ? log_.LongTail() : log_.Tail();
}

absl::StatusOr<TaskOutcome> RunningTask::Finish() {
  const std::filesystem::path output = FilesFolder(context_) / "output";
  ProcessExit exit = exit_.value_or(ProcessExit());
  if (!ended_by_itself_) {
    exit.tree_cpu_time = UsageSoFar().cpu_time;
    exit.usage.set_wall_ns(absl::ToInt64Nanoseconds(protocol::SteadyNow() - start_));
  }
  tree_.reset();
  if (exit.killed_from_outside) return Failure(task_.name(), " was killed from outside");

  // Harnesses that print their results print their errors there too.
  if (!exit.failure.empty()) log_file_.WriteAll(standard_output_.Rest());
  ForwardLines();
  if (std::string rest = log_.Rest(); !rest.empty()) context_.log(std::move(rest));

  TaskOutcome outcome{.tree_cpu_time = exit.tree_cpu_time,
                      .exited_with_error = exit.exited_with_error};
  std::error_code ignored;
  const std::filesystem::path written =
      task_.collect() == v1::Task::COLLECT_FILES ? output.parent_path() : output;
  if (context_.user && std::filesystem::exists(written, ignored) &&
      !IsOwnedBy(*context_.user, written)) {
    return BadInput(task_.name(),
                    " left a link at {output}; it must write a file or folder of its own");
  }
  *outcome.result.mutable_usage() = exit.usage;
  outcome.result.set_log_tail(LogTail());
  outcome.result.set_wrote_output(std::filesystem::exists(output, ignored) &&
                                  !std::filesystem::is_empty(output, ignored));
  const std::filesystem::path to_collect =
      task_.collect() == v1::Task::COLLECT_STDOUT ? context_.scratch / "stdout" : written;
  if (exit.failure.empty()) {
    if (!ended_by_itself_ || task_.collect() == v1::Task::COLLECT_UNSPECIFIED) return outcome;
    ASSIGN_OR_RETURN(outcome.collected, Collect(to_collect));
    return outcome;
  }
  // What cannot be collected must not hide how the command ended.
  if (ended_by_itself_ && task_.collect_despite_exit())
    outcome.collected = Collect(to_collect).value_or("");
  const std::string failure = absl::StrCat(task_.name(), " ", exit.failure);
  if (outcome.collected.empty()) {
    outcome.result.set_failure(failure);
  } else {
    outcome.result.set_exit_failure(failure);
  }
  return outcome;
}

}  // namespace perflab::agent
