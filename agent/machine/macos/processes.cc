#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/sysctl.h>

#include <array>

#include "absl/strings/match.h"
#include "agent/machine/platform.h"
#include "agent/machine/posix/helpers.h"

namespace perflab::agent {

std::vector<int> ProcessesWithVariable(const std::string& variable) {
  // With room for those that start meanwhile.
  std::vector<int> ids(2 * static_cast<size_t>(std::max(proc_listallpids(nullptr, 0), 0)));
  ids.resize(std::max(proc_listallpids(ids.data(), static_cast<int>(ids.size() * sizeof(int))), 0));
  std::string words(ARG_MAX, '\0');
  std::erase_if(ids, [&](int id) {
    std::array name = {CTL_KERN, KERN_PROCARGS2, id};
    size_t size = words.size();
    return sysctl(name.data(), name.size(), words.data(), &size, nullptr, 0) != 0 ||
           !absl::StrContains({words.data(), size}, '\0' + variable + '\0');
  });
  return ids;
}

TreeUsage UsageOfDescendants(int process) {
  constexpr int kMostChildren = 4096;
  mach_timebase_info_data_t tick = {};
  mach_timebase_info(&tick);
  TreeUsage usage;
  uint64_t ticks = 0;
  std::vector<int> tree = {process};
  std::vector<int> children(kMostChildren);
  for (size_t at = 0; at < tree.size(); ++at) {
    const int count = proc_listchildpids(tree[at], children.data(), kMostChildren * sizeof(int));
    tree.insert(tree.end(), children.begin(), children.begin() + std::max(count, 0));
    rusage_info_v4 own = {};
    proc_pid_rusage(tree[at], RUSAGE_INFO_V4, reinterpret_cast<rusage_info_t*>(&own));
    ticks += own.ri_child_user_time + own.ri_child_system_time;
    if (at == 0) continue;
    ticks += own.ri_user_time + own.ri_system_time;
    usage.peak_memory_bytes += static_cast<int64_t>(own.ri_lifetime_max_phys_footprint);
    usage.processes.push_back(tree[at]);
  }
  usage.cpu_time = absl::Nanoseconds(ticks) * tick.numer / tick.denom;
  return usage;
}

std::vector<int> ProcessorsByCore() { return {}; }

std::shared_ptr<void> StayAwake() { return RunWhileHeld({"caffeinate", "-i", "-s", "cat"}); }

int CurrentProcessor() { return 0; }

absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& /*cpus*/) {
  return BadInput("macOS cannot keep a process on chosen processors");
}

}  // namespace perflab::agent
