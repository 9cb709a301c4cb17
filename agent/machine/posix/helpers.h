// What posix/ shares with linux/ and macos/. Those two implement the first two functions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "agent/machine/platform.h"

namespace perflab::agent {

// This user's processes, or everybody's for root, that started with this NAME=value.
std::vector<int> ProcessesWithVariable(const std::string& variable);

// The usage of all that descends from `process`, without itself.
TreeUsage UsageOfDescendants(int process);

// Runs a program that lives until its input ends, and so no longer than the result or this process.
// Null if there is no such program.
std::shared_ptr<void> RunWhileHeld(std::vector<std::string> arguments);

// Fails, with what the program said, unless it succeeds.
absl::Status RunTool(std::vector<std::string> arguments);

absl::Status RequireRoot();

}  // namespace perflab::agent
