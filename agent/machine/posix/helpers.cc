#include "agent/machine/posix/helpers.h"

#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "agent/machine/platform.h"
#include "common/system/exit_code.h"

namespace perflab::agent {

command::Shell NativeShell() { return command::Shell::kPosix; }

std::shared_ptr<void> RunWhileHeld(std::vector<std::string> arguments) {
  absl::StatusOr<system::Pipe> input = system::Pipe::Open();
  if (!input.ok()) return nullptr;
  absl::StatusOr<system::Process> process = system::Process::Start(
      {.arguments = std::move(arguments), .descriptors = {input->read.get(), -1, -1}});
  if (!process.ok()) return nullptr;
  return std::make_shared<std::pair<system::Process, system::Descriptor>>(*std::move(process),
                                                                          std::move(input->write));
}

absl::Status RunTool(std::vector<std::string> arguments) {
  const std::string line = absl::StrJoin(arguments, " ");
  ASSIGN_OR_RETURN(const system::Captured tool,
                   system::Capture({.arguments = std::move(arguments)}, absl::Minutes(2)));
  if (tool.exit_status == 0) return absl::OkStatus();
  return Failure("`", line, "` failed: ", absl::StripAsciiWhitespace(tool.err));
}

absl::Status RequireRoot() {
  return geteuid() == 0 ? absl::OkStatus() : BadInput("this needs root; put sudo before it");
}

int RunUnderServiceManager(const std::filesystem::path& /*folder*/,
                           const std::function<absl::Status()>& work) {
  return ReportExit("perflab-agent", work());
}

}  // namespace perflab::agent
