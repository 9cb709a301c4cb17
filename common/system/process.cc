#include "common/system/process.h"

#include <csignal>

#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::system {
namespace {

// Gives the exit status, or asks the process to stop and says why it had to.
absl::StatusOr<int> WaitOrStop(Process& process, const std::string& program, absl::Duration timeout,
                               const std::function<bool()>& give_up) {
  constexpr absl::Duration kPollInterval = absl::Milliseconds(200);
  // It may remove its lock files before its whole group is killed.
  constexpr absl::Duration kGraceToStop = absl::Milliseconds(200);
  const absl::Time deadline = absl::Now() + timeout;
  while (true) {
    const std::optional<int> exit_status = process.Wait(give_up ? kPollInterval : timeout);
    if (exit_status) return *exit_status;
    const bool is_late = absl::Now() >= deadline;
    const bool must_stop = is_late || (give_up && give_up());
    if (!must_stop) continue;
    process.Signal(SIGTERM);
    absl::SleepFor(kGraceToStop);
    if (is_late) return Failure(program, " took longer than ", absl::FormatDuration(timeout));
    return absl::CancelledError(program + " was stopped");
  }
}

}  // namespace

absl::StatusOr<Captured> Capture(SpawnOptions spawn, absl::Duration timeout,
                                 const std::filesystem::path& input,
                                 const std::function<bool()>& give_up) {
  constexpr uint64_t kMostCaptured = 512 * kMiB;
  ASSIGN_OR_RETURN(const TempFolder folder, TempFolder::Create());
  const Descriptor in = input.empty() ? Descriptor() : Descriptor::Open(input, OpenMode::kRead);
  if (!input.empty() && !in.valid())
    return Failure("cannot read ", input.string(), ": ", ErrnoText());
  ASSIGN_OR_RETURN(const Descriptor out, CreateLog(folder.path() / "out"));
  ASSIGN_OR_RETURN(const Descriptor err, CreateLog(folder.path() / "err"));
  spawn.descriptors = {in.get(), out.get(), err.get()};

  ASSIGN_OR_RETURN(Process process, Process::Start(spawn));
  ASSIGN_OR_RETURN(const int exit_status,
                   WaitOrStop(process, spawn.arguments.front(), timeout, give_up));
  Captured captured{.exit_status = exit_status};
  ASSIGN_OR_RETURN(captured.out, ReadFile(folder.path() / "out", kMostCaptured));
  ASSIGN_OR_RETURN(captured.err, ReadFile(folder.path() / "err", kMostCaptured));
  return captured;
}

}  // namespace perflab::system
