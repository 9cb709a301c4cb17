#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <ranges>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "agent/machine/platform.h"
#include "agent/machine/posix/helpers.h"
#include "common/system/files.h"

namespace perflab::agent {
namespace {

// Empty if it is gone, as a process's files may be at any time.
std::string ReadOrEmpty(const std::filesystem::path& path) {
  return system::ReadFile(path, 16 * system::kMiB).value_or("");
}

std::vector<int> AllProcesses() {
  std::vector<int> ids;
  std::error_code ignored;
  for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
    if (int id = 0; absl::SimpleAtoi(process.path().filename().string(), &id)) ids.push_back(id);
  }
  return ids;
}

std::vector<int> OwnProcessors() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

struct ProcessStatus {
  int parent = 0;
  absl::Duration ended_children;  // Their CPU time.
};

ProcessStatus StatusOf(int id) {
  // After "PID (NAME) ", where NAME may hold brackets.
  constexpr size_t kParent = 1;
  constexpr size_t kChildrenUser = 13;
  constexpr size_t kChildrenKernel = 14;
  const std::string line = ReadOrEmpty(absl::StrCat("/proc/", id, "/stat"));
  const std::vector<std::string> fields =
      absl::StrSplit(line.substr(line.rfind(')') + 1), ' ', absl::SkipEmpty());
  if (fields.size() <= kChildrenKernel) return {};
  const int64_t ticks =
      std::atoll(fields[kChildrenUser].c_str()) + std::atoll(fields[kChildrenKernel].c_str());
  return {std::atoi(fields[kParent].c_str()), absl::Seconds(ticks) / sysconf(_SC_CLK_TCK)};
}

// Finer than the ticks of /proc.
absl::Duration CpuTimeOf(int id) {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(id, &clock) == 0) clock_gettime(clock, &time);
  return absl::DurationFromTimespec(time);
}

int64_t PeakMemoryOf(int id) {
  constexpr absl::string_view kKey = "\nVmHWM:";
  const std::string status = ReadOrEmpty(absl::StrCat("/proc/", id, "/status"));
  const size_t at = status.find(std::string(kKey));
  return at == std::string::npos ? 0 : 1024 * std::atoll(&status[at + kKey.size()]);
}

}  // namespace

std::vector<int> ProcessesWithVariable(const std::string& variable) {
  std::vector<int> ids = AllProcesses();
  std::erase_if(ids, [&](int id) {
    return !absl::StrContains('\0' + ReadOrEmpty(absl::StrCat("/proc/", id, "/environ")),
                              '\0' + variable + '\0');
  });
  return ids;
}

TreeUsage UsageOfDescendants(int process) {
  std::map<int, ProcessStatus> statuses;
  std::map<int, std::vector<int>> children;
  for (const int id : AllProcesses()) {
    const ProcessStatus status = StatusOf(id);
    statuses[id] = status;
    children[status.parent].push_back(id);
  }
  TreeUsage usage{.processes = children[process], .cpu_time = statuses[process].ended_children};
  for (size_t at = 0; at < usage.processes.size(); ++at) {
    const int id = usage.processes[at];
    usage.cpu_time += CpuTimeOf(id) + statuses[id].ended_children;
    usage.peak_memory_bytes += PeakMemoryOf(id);
    std::ranges::copy(std::exchange(children[id], {}), std::back_inserter(usage.processes));
  }
  return usage;
}

std::shared_ptr<void> StayAwake() {
  if (!std::filesystem::exists("/run/systemd/system")) return nullptr;
  // Only root may also hold off a sleep that somebody asks for.
  return RunWhileHeld(
      {"systemd-inhibit", "--what=idle", "--who=perflab", "--why=Measuring", "cat"});
}

int CurrentProcessor() { return std::max(sched_getcpu(), 0); }

std::vector<int> ProcessorsByCore() {
  std::vector<std::pair<int, int>> by_first_sibling;
  for (const int cpu : OwnProcessors()) {
    const std::string siblings = ReadOrEmpty(
        absl::StrCat("/sys/devices/system/cpu/cpu", cpu, "/topology/thread_siblings_list"));
    by_first_sibling.emplace_back(siblings.empty() ? cpu : std::atoi(siblings.c_str()), cpu);
  }
  std::ranges::sort(by_first_sibling);
  const auto cpus = std::views::values(by_first_sibling);
  return {cpus.begin(), cpus.end()};
}

absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& cpus) {
  std::vector<int> before = OwnProcessors();
  cpu_set_t set;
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
