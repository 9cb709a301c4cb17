// How the agent and its launcher talk to each other.
//
// The launcher is a separate, tiny program because Linux starts a child's peak memory at its
// parent's size, and because it must be there to kill the tree when the agent itself is killed.
// The agent carries it inside and writes it out at start-up.
#pragma once

#include <cstddef>
#include <cstdint>

namespace perflab::agent {

// When this closes, the launcher kills the tree.
constexpr int kLifelineDescriptor = 0;
// The launcher writes one LaunchReport here, once it has killed what it can.
constexpr int kReportDescriptor = 3;

struct LaunchReport {
  int32_t spawn_error = 0;  // An errno, if the command did not start.
  int32_t wait_status = 0;
  int64_t wall_ns = 0;
  int64_t cpu_ns = 0;
  int64_t peak_memory_bytes = 0;
  int64_t waits = 0;
  int64_t tree_cpu_ns = 0;
  // 0 if the system would not hand it the orphans, so that those which left the group still run.
  int64_t killed_all = 0;
};

// The launcher's executable file.
const unsigned char* LauncherBytes();
size_t LauncherSize();

}  // namespace perflab::agent
