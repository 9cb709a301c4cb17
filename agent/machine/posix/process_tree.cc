#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "absl/strings/str_format.h"
#include "agent/machine/platform.h"
#include "agent/machine/posix/helpers.h"
#include "agent/machine/posix/launcher.h"
#include "common/status/status.h"
#include "common/system/environment.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

constexpr const char* kLauncherName = "perflab-launcher";

// In the environment of everything that an agent starts.
constexpr const char* kAgentVariable = "PERFLAB_AGENT_FOLDER";
// Tells a tree from the agent's others, which may run beside it.
constexpr const char* kTreeVariable = "PERFLAB_TREE";

void KillProcessesWithVariable(const std::string& variable) {
  // In passes, since a process may start another while the list is made.
  constexpr int kMostPasses = 100;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    bool killed_any = false;
    for (const int id : ProcessesWithVariable(variable)) {
      if (id != getpid() && kill(id, SIGKILL) == 0) killed_any = true;
    }
    if (!killed_any) return;
  }
}

// All of one length, since the size of the environment moves the stack, and with it a benchmark.
std::string NewTreeId() {
  static std::atomic<uint32_t> count;
  return absl::StrFormat("%08x%08x", getpid(), ++count);
}

std::string DescribeExit(const LaunchReport& report, const std::string& program) {
  if (report.spawn_error != 0) {
    return absl::StrCat("could not start ", text::Quoted(program), ": ",
                        system::ErrnoText(report.spawn_error));
  }
  if (WIFSIGNALED(report.wait_status)) {
    const int signal = WTERMSIG(report.wait_status);
    return absl::StrCat("crashed with signal ", signal, " (", strsignal(signal), ")");
  }
  const int status = WEXITSTATUS(report.wait_status);
  if (status == 0) return "";
  std::string failure = absl::StrCat("exited with status ", status);
  // A shell whose command dies of a signal exits with 128 plus that signal.
  constexpr int kShellSignalBase = 128;
  constexpr int kSignalCount = 32;
  if (const int signal = status - kShellSignalBase; signal > 0 && signal < kSignalCount)
    absl::StrAppend(&failure, " (", strsignal(signal), ")");
  return failure;
}

bool ExitedWithError(const LaunchReport& report) {
  return report.spawn_error == 0 && !WIFSIGNALED(report.wait_status) &&
         WEXITSTATUS(report.wait_status) != 0;
}

// A child inherits its processors from the thread that starts it.
absl::StatusOr<system::Process> StartPinned(const system::SpawnOptions& spawn,
                                            const std::vector<int>& cpus) {
  if (cpus.empty()) return system::Process::Start(spawn);
  ASSIGN_OR_RETURN(const std::vector<int> own, PinThread(cpus));
  absl::StatusOr<system::Process> process = system::Process::Start(spawn);
  RETURN_IF_ERROR(PinThread(own).status());
  return process;
}

class LaunchedTree : public ProcessTree {
 public:
  LaunchedTree(std::string tree_id, std::string program, system::Process launcher,
               system::Descriptor lifeline, system::Descriptor report)
      : tree_id_(std::move(tree_id)),
        program_(std::move(program)),
        launcher_(std::move(launcher)),
        lifeline_(std::move(lifeline)),
        report_(std::move(report)) {}

  ~LaunchedTree() override {
    lifeline_.Close();
    launcher_.Wait(absl::Seconds(30));
    if (!killed_all_) KillProcessesWithVariable(absl::StrCat(kTreeVariable, "=", tree_id_));
  }

  std::optional<ProcessExit> Wait(absl::Duration timeout) override {
    pollfd readable = {.fd = report_.get(), .events = POLLIN};
    if (poll(&readable, 1, static_cast<int>(absl::ToInt64Milliseconds(timeout))) <= 0) {
      return std::nullopt;
    }
    LaunchReport report;
    if (read(report_.get(), &report, sizeof report) != sizeof report) {
      return ProcessExit{.killed_from_outside = true};
    }
    killed_all_ = report.killed_all != 0;
    ProcessExit exit{.failure = DescribeExit(report, program_),
                     .exited_with_error = ExitedWithError(report)};
    exit.usage.set_wall_ns(report.wall_ns);
    exit.usage.set_cpu_ns(report.cpu_ns);
    exit.usage.set_peak_memory_bytes(report.peak_memory_bytes);
    exit.usage.set_waits(static_cast<uint64_t>(report.waits));
    exit.tree_cpu_time = absl::Nanoseconds(report.tree_cpu_ns);
    return exit;
  }

  TreeUsage UsageSoFar() const override { return UsageOfDescendants(launcher_.id()); }

  bool AskToStop() const override {
    for (const int id : UsageSoFar().processes) kill(id, SIGTERM);
    return true;
  }

 private:
  std::string tree_id_;
  bool killed_all_ = false;
  std::string program_;
  system::Process launcher_;
  system::Descriptor lifeline_;
  system::Descriptor report_;
};

}  // namespace

absl::Status PrepareLauncher(const std::filesystem::path& folder) {
  return system::WriteFile(folder / kLauncherName,
                           {reinterpret_cast<const char*>(LauncherBytes()), LauncherSize()},
                           system::Access::kOwnerRuns);
}

absl::StatusOr<std::unique_ptr<ProcessTree>> StartProcessTree(const std::filesystem::path& folder,
                                                              system::SpawnOptions spawn,
                                                              const std::optional<JobUser>& user,
                                                              const std::vector<int>& cpus) {
  if (spawn.arguments.empty()) return BadInput("the command is empty");
  std::string program = spawn.arguments.front();
  ASSIGN_OR_RETURN(system::Pipe lifeline, system::Pipe::Open());
  ASSIGN_OR_RETURN(system::Pipe report, system::Pipe::Open());
  spawn.arguments.insert(spawn.arguments.begin(),
                         {(folder / kLauncherName).string(), absl::StrCat(user ? user->user : 0),
                          absl::StrCat(user ? user->group : 0)});
  // For an agent that runs under an emulator which the kernel does not know of.
  if (std::string emulator = system::Environment("PERFLAB_EMULATOR"); !emulator.empty())
    spawn.arguments.insert(spawn.arguments.begin(), std::move(emulator));
  std::string tree_id = NewTreeId();
  spawn.environment[kAgentVariable] = folder.string();
  spawn.environment[kTreeVariable] = tree_id;
  spawn.descriptors.resize(kReportDescriptor + 1);
  spawn.descriptors[kLifelineDescriptor] = lifeline.read.get();
  spawn.descriptors[kReportDescriptor] = report.write.get();
  ASSIGN_OR_RETURN(system::Process launcher, StartPinned(spawn, cpus));
  return std::make_unique<LaunchedTree>(std::move(tree_id), std::move(program), std::move(launcher),
                                        std::move(lifeline.write), std::move(report.read));
}

void KillLeftoverProcesses(const std::filesystem::path& folder) {
  KillProcessesWithVariable(absl::StrCat(kAgentVariable, "=", folder.string()));
}

}  // namespace perflab::agent
