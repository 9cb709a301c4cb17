#include <sched.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "agent/platform.h"
#include "agent/posix/parts.h"
#include "common/system/files.h"

namespace perflab::agent {

std::vector<int> ProcessesWith(const std::string& variable) {
  std::vector<int> ids;
  std::error_code ignored;
  for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
    int id = 0;
    if (!absl::SimpleAtoi(process.path().filename().string(), &id)) continue;
    const std::string environment =
        '\0' + system::ReadFile(process.path() / "environ", 16 * system::kMiB).value_or("");
    if (absl::StrContains(environment, '\0' + variable + '\0')) ids.push_back(id);
  }
  return ids;
}

std::shared_ptr<void> StayAwake() {
  if (!std::filesystem::exists("/run/systemd/system")) return nullptr;
  // Only root may also hold off a sleep that somebody asks for.
  return Hold({"systemd-inhibit", "--what=idle", "--who=perflab", "--why=Measuring", "cat"});
}

int CurrentProcessor() { return std::max(sched_getcpu(), 0); }

absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& cpus) {
  cpu_set_t set;
  std::vector<int> before;
  sched_getaffinity(0, sizeof set, &set);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) before.push_back(cpu);
  }
  CPU_ZERO(&set);
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  cpu_set_t granted;
  if (sched_setaffinity(0, sizeof set, &set) == 0 &&
      sched_getaffinity(0, sizeof granted, &granted) == 0 && CPU_EQUAL(&set, &granted)) {
    return before;
  }
  return BadInput("cannot use the processors ", absl::StrJoin(cpus, ","), "; this process has ",
                  absl::StrJoin(before, ","));
}

}  // namespace perflab::agent
