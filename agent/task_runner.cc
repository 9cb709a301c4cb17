#include "agent/task_runner.h"

#include <algorithm>
#include <chrono>
#include <mutex>

#include "agent/log_reader.h"
#include "agent/platform.h"
#include "common/archive/archive.h"
#include "common/command/placeholders.h"
#include "common/results/capabilities.h"
#include "common/results/time.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/home.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// A command stuck in a printing loop must not fill the disk.
constexpr uint64_t kMostPrinted = 1024 * system::kMiB;
constexpr uint64_t kBuildLogBudget = 8 * system::kMiB;
constexpr uint64_t kLaunchLogBudget = uint64_t{16} << 10U;
constexpr uint64_t kLongTailBytes = uint64_t{256} << 10U;
constexpr absl::Duration kWatchInterval = absl::Milliseconds(200);

system::Spawn SpawnOf(const v1::Task& task, const TaskContext& context,
                      const std::filesystem::path& output) {
  const std::filesystem::path& workspace = context.workspace;
  command::Values values = {{"output", {output.string()}}};
  for (const auto& [name, value] : task.values()) {
    values[name].assign(value.words().begin(), value.words().end());
  }
  for (const auto& [name, folder] : task.folders()) values[name] = {(workspace / folder).string()};

  command::Expanded expanded = command::Expand(task.command(), values, OwnShell());
  for (auto place = expanded.arguments.begin(); const std::string& word : task.wrapper()) {
    const std::string filled =
        command::ExpandText(word, {{"files", {output.parent_path().string()}}});
    place = std::next(expanded.arguments.insert(place, filled));
  }
  system::Spawn spawn{.arguments = std::move(expanded.arguments),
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
absl::Status WriteFiles(const v1::Task& task, const std::filesystem::path& folder,
                        system::Spawn& spawn) {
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
  const char* separator = OwnShell() == command::Shell::kCmd ? ";" : ":";
  absl::StrAppend(&*paths, paths->empty() ? "" : separator, folder.string());
  return absl::OkStatus();
}

void ForwardLines(LogReader& log, const TaskContext& context) {
  for (std::string lines; !(lines = log.NextLines()).empty();) context.log(lines);
}

struct Ending {
  Exit exit;
  bool by_itself = false;
};

Ending Supervise(ProcessTree& tree, const v1::Task& task, const TaskContext& context,
                 LogReader& log, const LogReader& standard_output) {
  const absl::Duration timeout = results::FromProto(task.timeout());
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    if (std::optional<Exit> exit = tree.Wait(std::min(timeout, kWatchInterval)))
      return {*exit, true};
    if (context.abandoned()) return {{.failure = "was stopped"}};
    if (absl::FromChrono(std::chrono::steady_clock::now() - start) >= timeout) {
      return {{.failure = absl::StrCat("timed out after ", absl::FormatDuration(timeout),
                                       " and was killed")}};
    }
    if (log.size() + standard_output.size() > kMostPrinted) {
      return {{.failure = "printed more than 1 GiB and was killed"}};
    }
    context.timed ? context.still_running() : ForwardLines(log, context);
  }
}

absl::StatusOr<std::string> Collect(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    return archive::PackFolder(path, results::kMostCollected);
  if (!std::filesystem::is_regular_file(path, ignored)) return std::string();
  return system::ReadFile(path, results::kMostCollected);
}

// Some harnesses name a failed or skipped benchmark only in their log, and long before its end.
std::string LongTail(const system::Descriptor& file) {
  const uint64_t size = file.Size();
  std::string bytes(std::min(size, kLongTailBytes), '\0');
  const int64_t read = file.ReadAt(size - bytes.size(), bytes);
  bytes.resize(static_cast<size_t>(std::max<int64_t>(read, 0)));
  return text::ValidUtf8(bytes);
}

}  // namespace

absl::StatusOr<TaskOutcome> RunTask(const v1::Task& task, const TaskContext& context) {
  const std::filesystem::path& scratch = context.scratch;
  const std::filesystem::path output = scratch / "job" / "output";
  RETURN_IF_ERROR(system::RemoveTree(scratch));
  RETURN_IF_ERROR(system::MakeFolder(output.parent_path()));
  if (context.user) RETURN_IF_ERROR(GiveTo(*context.user, output.parent_path()));
  ASSIGN_OR_RETURN(const system::Descriptor log_file, system::CreateLog(scratch / "log"));
  ASSIGN_OR_RETURN(const system::Descriptor out_file, system::CreateLog(scratch / "stdout"));
  const bool collects_stdout = task.collect() == v1::Task::COLLECT_STDOUT;
  LogReader log(log_file, context.timed ? kLaunchLogBudget : kBuildLogBudget);
  LogReader standard_output(out_file, 0);

  system::Spawn spawn = SpawnOf(task, context, output);
  if (!task.files().empty()) RETURN_IF_ERROR(WriteFiles(task, context.data / "files", spawn));
  spawn.descriptors = {-1, (collects_stdout ? out_file : log_file).get(), log_file.get()};
  ASSIGN_OR_RETURN(std::unique_ptr<ProcessTree> tree,
                   StartTree(context.data, std::move(spawn), context.user, context.cpus));
  const auto [exit, by_itself] = Supervise(*tree, task, context, log, standard_output);
  tree.reset();
  if (exit.from_outside) return Failure(task.name(), " was killed from outside");

  // Harnesses that print their results print their errors there too.
  if (!exit.failure.empty()) log_file.WriteAll(standard_output.Rest());
  ForwardLines(log, context);
  if (std::string rest = log.Rest(); !rest.empty()) context.log(std::move(rest));

  TaskOutcome outcome{.tree_cpu_time = exit.tree_cpu_time};
  std::error_code ignored;
  const std::filesystem::path left =
      task.collect() == v1::Task::COLLECT_FILES ? output.parent_path() : output;
  if (context.user && std::filesystem::exists(left, ignored) && !IsOwnWork(*context.user, left)) {
    return BadInput(task.name(),
                    " left a link at {output}; it must write a file or folder of its own");
  }
  *outcome.result.mutable_usage() = exit.usage;
  if (task.collect_despite_exit() && log.size() > 0) {
    outcome.result.set_log_tail(LongTail(log_file));
  } else {
    outcome.result.set_log_tail(log.size() > 0 ? log.Tail() : standard_output.Tail());
  }
  outcome.result.set_wrote_output(std::filesystem::exists(output, ignored) &&
                                  !std::filesystem::is_empty(output, ignored));
  const std::filesystem::path to_collect = collects_stdout ? scratch / "stdout" : left;
  if (exit.failure.empty()) {
    if (task.collect() == v1::Task::COLLECT_UNSPECIFIED) return outcome;
    ASSIGN_OR_RETURN(outcome.collected, Collect(to_collect));
    return outcome;
  }
  // What cannot be collected must not hide how the command ended.
  if (by_itself && task.collect_despite_exit())
    outcome.collected = Collect(to_collect).value_or("");
  const std::string failure = absl::StrCat(task.name(), " ", exit.failure);
  outcome.collected.empty() ? outcome.result.set_failure(failure)
                            : outcome.result.set_exit_failure(failure);
  return outcome;
}

}  // namespace perflab::agent
