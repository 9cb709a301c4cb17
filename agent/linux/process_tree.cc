#include <poll.h>
#include <sys/wait.h>

#include <cstring>

#include "agent/linux/launcher.h"
#include "agent/platform.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

constexpr const char* kLauncherName = "perflab-launcher";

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
  // This is how a shell passes on its command's signal.
  const bool signalled = status > 128 && status < 128 + 32;
  return absl::StrCat("exited with status ", status,
                      signalled ? absl::StrCat(" (", strsignal(status - 128), ")") : "");
}

class LaunchedTree : public ProcessTree {
 public:
  LaunchedTree(std::string program, system::Process launcher, system::Descriptor lifeline,
               system::Descriptor report)
      : program_(std::move(program)),
        launcher_(std::move(launcher)),
        lifeline_(std::move(lifeline)),
        report_(std::move(report)) {}

  ~LaunchedTree() override {
    lifeline_.Close();
    launcher_.Wait(absl::Seconds(30));
  }

  std::optional<Exit> Wait(absl::Duration timeout) override {
    pollfd readable = {.fd = report_.get(), .events = POLLIN};
    if (poll(&readable, 1, static_cast<int>(absl::ToInt64Milliseconds(timeout))) <= 0) {
      return std::nullopt;
    }
    LaunchReport report;
    if (read(report_.get(), &report, sizeof report) != sizeof report) {
      return Exit{.failure = "was killed from outside"};
    }
    Exit exit{.failure = DescribeExit(report, program_)};
    exit.usage.set_wall_ns(report.wall_ns);
    exit.usage.set_cpu_ns(report.cpu_ns);
    exit.usage.set_peak_memory_bytes(report.peak_memory_bytes);
    return exit;
  }

 private:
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

absl::StatusOr<std::unique_ptr<ProcessTree>> StartTree(const std::filesystem::path& folder,
                                                       system::Spawn spawn) {
  if (spawn.arguments.empty()) return BadInput("the command is empty");
  std::string program = spawn.arguments.front();
  ASSIGN_OR_RETURN(system::Pipe lifeline, system::Pipe::Open());
  ASSIGN_OR_RETURN(system::Pipe report, system::Pipe::Open());
  spawn.arguments.insert(spawn.arguments.begin(), (folder / kLauncherName).string());
  spawn.descriptors.resize(kReportDescriptor + 1);
  spawn.descriptors[kLifelineDescriptor] = lifeline.read.get();
  spawn.descriptors[kReportDescriptor] = report.write.get();
  ASSIGN_OR_RETURN(system::Process launcher, system::Process::Start(spawn));
  return std::make_unique<LaunchedTree>(std::move(program), std::move(launcher),
                                        std::move(lifeline.write), std::move(report.read));
}

}  // namespace perflab::agent
