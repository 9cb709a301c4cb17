#include "common/system/process.h"

#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::system {

absl::StatusOr<Captured> Capture(Spawn spawn, absl::Duration timeout,
                                 const std::filesystem::path& input) {
  constexpr uint64_t kMostCaptured = 512 * kMiB;
  ASSIGN_OR_RETURN(const TempFolder folder, TempFolder::Create());
  const Descriptor in = input.empty() ? Descriptor() : Descriptor::Open(input, Opening::kRead);
  if (!input.empty() && !in.valid())
    return Failure("cannot read ", input.string(), ": ", ErrnoText());
  ASSIGN_OR_RETURN(const Descriptor out, CreateLog(folder.path() / "out"));
  ASSIGN_OR_RETURN(const Descriptor err, CreateLog(folder.path() / "err"));
  spawn.descriptors = {in.get(), out.get(), err.get()};

  ASSIGN_OR_RETURN(Process process, Process::Start(spawn));
  const std::optional<int> exit_status = process.Wait(timeout);
  if (!exit_status) {
    return Failure(spawn.arguments.front(), " took longer than ", absl::FormatDuration(timeout));
  }
  Captured captured{.exit_status = *exit_status};
  ASSIGN_OR_RETURN(captured.out, ReadFile(folder.path() / "out", kMostCaptured));
  ASSIGN_OR_RETURN(captured.err, ReadFile(folder.path() / "err", kMostCaptured));
  return captured;
}

}  // namespace perflab::system
