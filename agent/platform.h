// All that the agent needs of an operating system. Each system has a folder that implements it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <vector>
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "agent/quiet.h"
#include "common/system/process.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

v1::Facts DetectFacts();

Vitals ReadVitals();

// Keeps the calling thread, and what it starts, on these processors. Gives those that it had.
absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& cpus);

// An account that jobs run under, so that they cannot read the agent's credential.
struct JobUser {
  std::string name;
  std::string home;
  uint32_t user = 0;
  uint32_t group = 0;
};

absl::StatusOr<JobUser> FindJobUser(const std::string& name);
absl::Status GiveTo(const JobUser& user, const std::filesystem::path& tree);

// False for a link, which could lead the agent to read its own files for a job.
bool IsOwnWork(const JobUser& user, const std::filesystem::path& path);

struct Exit {
  std::string failure;        // Empty for success; else as in "exited with status 2".
  bool from_outside = false;  // As in a shutdown. The tree may then have left strays.
  v1::Usage usage;
  absl::Duration tree_cpu_time;  // Also of the processes that nobody waited for.
};

// A command and everything that it starts. None of them outlives the command, this object or the
// agent, however they detach themselves.
class ProcessTree {
 public:
  virtual ~ProcessTree() = default;

  // Empty if the command still runs after `timeout`. Not to be called again once it has ended.
  virtual std::optional<Exit> Wait(absl::Duration timeout) = 0;
};

// Readies `folder`, which must allow programs to run, for StartTree.
absl::Status PrepareLauncher(const std::filesystem::path& folder);

// `spawn` gives descriptors 0 to 2; standard input is always empty.
absl::StatusOr<std::unique_ptr<ProcessTree>> StartTree(const std::filesystem::path& folder,
                                                       system::Spawn spawn,
                                                       const std::optional<JobUser>& user);

// Kills what trees of this folder left behind, as when the agent and its launcher died together.
void KillStrays(const std::filesystem::path& folder);

}  // namespace perflab::agent
