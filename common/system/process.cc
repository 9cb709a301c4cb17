#include "common/system/process.h"

#include <csignal>

#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::system {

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
  constexpr absl::Duration kBetweenLooks = absl::Milliseconds(200);
  const absl::Time deadline = absl::Now() + timeout;
  std::optional<int> exit_status;
  while (!(exit_status = process.Wait(give_up ? kBetweenLooks : timeout))) {
    const bool is_late = absl::Now() >= deadline;
    if (!is_late && !(give_up && give_up())) continue;
    // It may remove its lock files before its whole group is killed.
    process.Signal(SIGTERM);
    absl::SleepFor(kBetweenLooks);
    if (!is_late) return absl::CancelledError(spawn.arguments.front() + " was stopped");
    return Failure(spawn.arguments.front(), " took longer than ", absl::FormatDuration(timeout));
  }
  Captured captured{.exit_status = *exit_status};
  ASSIGN_OR_RETURN(captured.out, ReadFile(folder.path() / "out", kMostCaptured));
  ASSIGN_OR_RETURN(captured.err, ReadFile(folder.path() / "err", kMostCaptured));
  return captured;
}

}  // namespace perflab::system
