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
#include "common/system/files.h"
#include "common/system/environment.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// A command stuck in a printing loop must not fill the disk.
constexpr uint64_t kMostPrinted = 1024 * system::kMiB;
constexpr uint64_t kBuildLogBudget = 8 * system::kMiB;
constexpr uint64_t kLaunchLogBudget = uint64_t{16} << 10U;
constexpr uint64_t kLongTailBytes = uint64_t{256} << 10U;
constexpr absl::Duration kWatchInterval = absl::Milliseconds(200);

system::SpawnOptions SpawnOf(const v1::Task& task, const TaskContext& context) {
  const std::filesystem::path& workspace = context.workspace;
  const command::PlaceholderValues values = ValuesOf(task, context);
  command::ExpandedCommand expanded = command::Expand(task.command(), values, NativeShell());
  for (auto place = expanded.arguments.begin(); const std::string& word : task.wrapper()) {
    const std::string filled =
        command::ExpandText(word, {{"files", {FilesFolder(context).string()}}});
    place = std::next(expanded.arguments.insert(place, filled));
  }
  system::SpawnOptions spawn{.arguments = std::move(expanded.arguments),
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

// Launches that run at once share them, so a file that is there already is left alone.
absl::Status WriteFiles(const v1::Task& task, const std::filesystem::path& data,
                        system::SpawnOptions& spawn) {
  // Apart from those of other kinds of task.
  const std::string& first = std::ranges::min_element(task.files(), {}, [](const auto& file) {
                               return file.first;
                             })->first;
  const std::filesystem::path folder = data / "files" / rpc::Digest(first).substr(0, 8);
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
    return archive::PackFolder(path, results::kMostCollectedBytes);
  if (!std::filesystem::is_regular_file(path, ignored)) return std::string();
  return system::ReadFile(path, results::kMostCollectedBytes);
}

// Some harnesses name a failed or skipped benchmark only in their log, and long before its end.
std::string ReadLongTail(const system::Descriptor& file) {
  const uint64_t size = file.Size();
  std::string bytes(std::min(size, kLongTailBytes), '\0');
  const int64_t read = file.ReadAt(size - bytes.size(), bytes);
  bytes.resize(static_cast<size_t>(std::max<int64_t>(read, 0)));
  return text::ValidUtf8(bytes);
}

}  // namespace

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
  const absl::Time end = results::SteadyNow() + limit;
  for (absl::Duration left = limit; left > absl::ZeroDuration();
       left = end - results::SteadyNow()) {
    if (running->HasEnded(std::min(left, kWatchInterval))) break;
  }
  return running->Finish();
}

RunningTask::RunningTask(v1::Task task, TaskContext context, system::Descriptor log,
                         system::Descriptor out)
    : task_(std::move(task)),
      context_(std::move(context)),
      log_file_(std::move(log)),
      out_file_(std::move(out)),
      log_(log_file_, context_.timed ? kLaunchLogBudget : kBuildLogBudget),
      standard_output_(out_file_, 0),
      timeout_(results::FromProto(task_.timeout())) {}

absl::StatusOr<std::unique_ptr<RunningTask>> RunningTask::Start(v1::Task task,
                                                                TaskContext context) {
  RETURN_IF_ERROR(system::RemoveTree(context.scratch));
  RETURN_IF_ERROR(system::MakeFolder(FilesFolder(context)));
  if (context.user) RETURN_IF_ERROR(ChangeOwner(*context.user, FilesFolder(context)));
  ASSIGN_OR_RETURN(system::Descriptor log, system::CreateLog(context.scratch / "log"));
  ASSIGN_OR_RETURN(system::Descriptor out, system::CreateLog(context.scratch / "stdout"));
  system::SpawnOptions spawn = SpawnOf(task, context);
  if (!task.files().empty()) RETURN_IF_ERROR(WriteFiles(task, context.data, spawn));
  spawn.descriptors = {-1, (task.collect() == v1::Task::COLLECT_STDOUT ? out : log).get(),
                       log.get()};
  auto running = std::make_unique<RunningTask>(std::move(task), std::move(context), std::move(log),
                                               std::move(out));
  const TaskContext& own = running->context_;
  ASSIGN_OR_RETURN(running->tree_, StartProcessTree(own.data, std::move(spawn), own.user, own.cpus));
  running->start_ = results::SteadyNow();
  return running;
}

void RunningTask::ForwardLines() {
  for (std::string lines; !(lines = log_.NextLines()).empty();) context_.log(lines);
}

bool RunningTask::HasEnded(absl::Duration wait) {
  if (exit_) return true;
  exit_ = tree_->Wait(std::min(timeout_, wait));
  if (exit_) return ended_by_itself_ = true;
  if (context_.abandoned()) {
    exit_ = {.failure = "was stopped"};
  } else if (results::SteadyNow() - start_ >= timeout_) {
    exit_ = {.failure = absl::StrCat("timed out after ", absl::FormatDuration(timeout_),
                                     " and was killed")};
  } else if (log_.size() + standard_output_.size() > kMostPrinted) {
    exit_ = {.failure = "printed more than 1 GiB and was killed"};
  } else {
    context_.timed ? context_.still_running() : ForwardLines();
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

absl::StatusOr<TaskOutcome> RunningTask::Finish() {
  const std::filesystem::path output = FilesFolder(context_) / "output";
  ProcessExit exit = exit_.value_or(ProcessExit());
  if (!ended_by_itself_) {
    exit.tree_cpu_time = UsageSoFar().cpu_time;
    exit.usage.set_wall_ns(absl::ToInt64Nanoseconds(results::SteadyNow() - start_));
  }
  tree_.reset();
  if (exit.killed_from_outside) return Failure(task_.name(), " was killed from outside");

  // Harnesses that print their results print their errors there too.
  if (!exit.failure.empty()) log_file_.WriteAll(standard_output_.Rest());
  ForwardLines();
  if (std::string rest = log_.Rest(); !rest.empty()) context_.log(std::move(rest));

  TaskOutcome outcome{.tree_cpu_time = exit.tree_cpu_time};
  std::error_code ignored;
  const std::filesystem::path left =
      task_.collect() == v1::Task::COLLECT_FILES ? output.parent_path() : output;
  if (context_.user && std::filesystem::exists(left, ignored) && !IsOwnedBy(*context_.user, left)) {
    return BadInput(task_.name(),
                    " left a link at {output}; it must write a file or folder of its own");
  }
  *outcome.result.mutable_usage() = exit.usage;
  if (task_.collect_despite_exit() && log_.size() > 0) {
    outcome.result.set_log_tail(ReadLongTail(log_file_));
  } else {
    outcome.result.set_log_tail(log_.size() > 0 ? log_.Tail() : standard_output_.Tail());
  }
  outcome.result.set_wrote_output(std::filesystem::exists(output, ignored) &&
                                  !std::filesystem::is_empty(output, ignored));
  const std::filesystem::path to_collect =
      task_.collect() == v1::Task::COLLECT_STDOUT ? context_.scratch / "stdout" : left;
  if (exit.failure.empty()) {
    if (!ended_by_itself_ || task_.collect() == v1::Task::COLLECT_UNSPECIFIED) return outcome;
    ASSIGN_OR_RETURN(outcome.collected, Collect(to_collect));
    return outcome;
  }
  // What cannot be collected must not hide how the command ended.
  if (ended_by_itself_ && task_.collect_despite_exit())
    outcome.collected = Collect(to_collect).value_or("");
  const std::string failure = absl::StrCat(task_.name(), " ", exit.failure);
  outcome.collected.empty() ? outcome.result.set_failure(failure)
                            : outcome.result.set_exit_failure(failure);
  return outcome;
}

}  // namespace perflab::agent
