// All that the agent needs of an operating system. linux/, macos/ and windows/ implement it, the
// first two with the help of posix/.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "agent/machine/conditions.h"
#include "common/command/placeholders.h"
#include "common/system/process.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

command::Shell NativeShell();

v1::Facts DetectFacts();

MachineState ReadMachineState();

// Keeps the calling thread on these processors. Gives those that it had.
absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& cpus);

// The processors that this process may use, with the threads of one core side by side. Empty where
// the system cannot keep a process on chosen ones.
std::vector<int> ProcessorsByCore();

// The processor that the calling thread is on. 0 where the system does not tell.
int CurrentProcessor();

// Makes WasRead false until something reads the file. False if this system cannot.
bool ClearAccessTime(const std::filesystem::path& file);
bool WasRead(const std::filesystem::path& file);

// Asks the machine not to sleep while the result lives. To be released on the same thread.
std::shared_ptr<void> StayAwake();

// An account that jobs run under, so that they cannot read the agent's credential.
struct JobUser {
  std::string name;
  std::string home;
  uint32_t user = 0;
  uint32_t group = 0;
};

absl::StatusOr<JobUser> FindJobUser(const std::string& name);
absl::Status ChangeOwner(const JobUser& user, const std::filesystem::path& tree);

// False for a link, which could lead the agent to read its own files for a job.
bool IsOwnedBy(const JobUser& user, const std::filesystem::path& path);

struct ProcessExit {
  std::string failure;               // Empty for success; else as in "exited with status 2".
  bool exited_with_error = false;    // As opposed to crashing, being killed or never starting.
  bool killed_from_outside = false;  // As in a shutdown.
  v1::Usage usage;
  absl::Duration tree_cpu_time;  // Also of the processes that nobody waited for.
};

// What a tree that still runs has used. Empty or zero where the system does not tell.
struct TreeUsage {
  std::vector<int> processes;
  absl::Duration cpu_time;        // Also of those that have ended.
  int64_t peak_memory_bytes = 0;  // The sum of each one's peak.
};

// A command and everything that it starts. None of them outlives the command, this object or the
// agent, however they detach themselves.
class ProcessTree {
 public:
  virtual ~ProcessTree() = default;

  // Empty if the command still runs after `timeout`. Not to be called again once it has ended.
  virtual std::optional<ProcessExit> Wait(absl::Duration timeout) = 0;

  virtual TreeUsage UsageSoFar() const = 0;

  // Asks its processes to end. False if the system has no way to.
  virtual bool AskToStop() const { return false; }
};

// Readies `folder`, which must allow programs to run, for StartProcessTree.
absl::Status PrepareLauncher(const std::filesystem::path& folder);

// `spawn` gives descriptors 0 to 2; standard input is always empty. No `cpus` means any.
absl::StatusOr<std::unique_ptr<ProcessTree>> StartProcessTree(const std::filesystem::path& folder,
                                                              system::SpawnOptions spawn,
                                                              const std::optional<JobUser>& user,
                                                              const std::vector<int>& cpus);

// Kills what trees of this folder left behind, as when the agent and its launcher died together.
void KillLeftoverProcesses(const std::filesystem::path& folder);

// The data folder of the agent that the system's service manager runs. Fails if this process may
// not set that up, or not with this job user.
absl::StatusOr<std::filesystem::path> ServiceFolder(const std::string& job_user);

// Has the service manager run the agent of that folder, now and after each boot.
absl::Status InstallService(const std::filesystem::path& folder);

// Calls `work`, in the way that the service manager wants if that started this process, and gives
// the exit status.
int RunUnderServiceManager(const std::filesystem::path& folder,
                           const std::function<absl::Status()>& work);

}  // namespace perflab::agent
