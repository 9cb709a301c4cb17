// A job object does here what the launcher does elsewhere: it outlives no agent, and counts for the
// whole tree.
#include <bitset>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "agent/machine/platform.h"
#include "common/system/windows/job.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

using Processors = std::bitset<8 * sizeof(uintptr_t)>;

// Statuses from here up are the system's own, such as 0xC0000005 for an access violation.
constexpr DWORD kFirstCrashStatus = 0xC0000000;

uintptr_t MaskOf(const std::vector<int>& cpus) {
  Processors mask;
  for (const int cpu : cpus) mask.set(cpu);
  return static_cast<uintptr_t>(mask.to_ullong());
}

std::vector<int> ListOf(const Processors& mask) {
  std::vector<int> cpus;
  for (int cpu = 0; cpu < std::ssize(mask); ++cpu) {
    if (mask[cpu]) cpus.push_back(cpu);
  }
  return cpus;
}

class JobTree : public ProcessTree {
 public:
  explicit JobTree(system::Job job) : job_(std::move(job)) {}

  // Files cannot be removed while a dying process has them open.
  ~JobTree() override {
    TerminateJobObject(job_.job.get(), 1);
    const absl::Time deadline = absl::Now() + absl::Seconds(30);
    while (Accounting().ActiveProcesses > 0 && absl::Now() < deadline) Sleep(1);
  }

  std::optional<ProcessExit> Wait(absl::Duration timeout) override {
    const std::optional<DWORD> status = job_.Wait(timeout);
    if (!status) return std::nullopt;
    ProcessExit exit;
    exit.usage.set_wall_ns(
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - job_.start).count());
    exit.tree_cpu_time = CpuTime();
    exit.usage.set_cpu_ns(absl::ToInt64Nanoseconds(exit.tree_cpu_time));
    exit.usage.set_peak_memory_bytes(static_cast<int64_t>(
        Query<JOBOBJECT_EXTENDED_LIMIT_INFORMATION>(JobObjectExtendedLimitInformation)
            .PeakProcessMemoryUsed));
    if (*status >= kFirstCrashStatus) {
      exit.failure = absl::StrFormat("crashed with status 0x%08X", *status);
    } else if (*status != 0) {
      exit.failure = absl::StrCat("exited with status ", *status);
      exit.exited_with_error = true;
    }
    return exit;
  }

  TreeUsage UsageSoFar() const override {
    const auto limits =
        Query<JOBOBJECT_EXTENDED_LIMIT_INFORMATION>(JobObjectExtendedLimitInformation);
    return {.cpu_time = CpuTime(),
            .peak_memory_bytes = static_cast<int64_t>(limits.PeakJobMemoryUsed)};
  }

 private:
  template <typename Information>
  Information Query(JOBOBJECTINFOCLASS kind) const {
    Information information = {};
    QueryInformationJobObject(job_.job.get(), kind, &information, sizeof information, nullptr);
    return information;
  }

  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION Accounting() const {
    return Query<JOBOBJECT_BASIC_ACCOUNTING_INFORMATION>(JobObjectBasicAccountingInformation);
  }

  absl::Duration CpuTime() const {
    const JOBOBJECT_BASIC_ACCOUNTING_INFORMATION all = Accounting();
    return system::DurationOf(all.TotalUserTime.QuadPart + all.TotalKernelTime.QuadPart);
  }

  system::Job job_;
};

// A command that cannot start is the user's failure, not the machine's.
class UnstartedTree : public ProcessTree {
 public:
  explicit UnstartedTree(std::string failure) : failure_(std::move(failure)) {}

  std::optional<ProcessExit> Wait(absl::Duration /*timeout*/) override {
    return ProcessExit{.failure = failure_};
  }

  TreeUsage UsageSoFar() const override { return {}; }

 private:
  std::string failure_;
};

}  // namespace

command::Shell NativeShell() { return command::Shell::kCmd; }

int CurrentProcessor() { return static_cast<int>(GetCurrentProcessorNumber()); }

absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& cpus) {
  const Processors before = std::ranges::max(cpus) < std::ssize(Processors())
                                ? SetThreadAffinityMask(GetCurrentThread(), MaskOf(cpus))
                                : 0;
  if (before.none()) return BadInput("cannot use those processors; Windows offers its first 64");
  return ListOf(before);
}

// Windows numbers the threads of a core one after another.
std::vector<int> ProcessorsByCore() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return ListOf(own);
}

absl::Status PrepareLauncher(const std::filesystem::path& /*folder*/) { return absl::OkStatus(); }

absl::StatusOr<std::unique_ptr<ProcessTree>> StartProcessTree(
    const std::filesystem::path& /*folder*/, system::SpawnOptions spawn,
    const std::optional<JobUser>& /*user*/, const std::vector<int>& cpus) {
  if (spawn.arguments.empty()) return BadInput("the command is empty");
  spawn.directory.make_preferred();
  absl::StatusOr<system::Job> job = system::Job::Start(spawn, MaskOf(cpus));
  if (job.ok()) return std::make_unique<JobTree>(*std::move(job));
  return std::make_unique<UnstartedTree>(absl::StrCat(
      "could not start ", text::Quoted(spawn.arguments.front()), ": ", job.status().message()));
}

void KillLeftoverProcesses(const std::filesystem::path& /*folder*/) {}

}  // namespace perflab::agent
