// All that the agent needs of an operating system. Each system has a folder that implements it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/system/process.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

v1::Facts DetectFacts();

struct Exit {
  std::string failure;  // Empty for success; else as in "exited with status 2".
  v1::Usage usage;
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
                                                       system::Spawn spawn);

}  // namespace perflab::agent
