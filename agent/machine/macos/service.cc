// The daemon is deploy/launchd/perflab.agent.plist, which is installed beside the program's folder.
#include "absl/strings/str_replace.h"
#include "agent/machine/platform.h"
#include "agent/machine/posix/helpers.h"
#include "common/system/files.h"
#include "common/system/os.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

absl::StatusOr<std::string> ShippedDaemon() {
  return system::ReadFile(
      system::OwnExecutable().parent_path() / "../share/perflab/perflab.agent.plist", system::kMiB);
}

}  // namespace

absl::StatusOr<std::filesystem::path> ServiceFolder(const std::string& job_user) {
  RETURN_IF_ERROR(RequireRoot());
  if (job_user.empty()) return BadInput("the daemon runs as root, so give --job-user for its jobs");
  if (!IsOwnedBy({.user = 0}, system::OwnExecutable()))
    return BadInput("root would run this program, so root must own it; install it with sudo");
  RETURN_IF_ERROR(ShippedDaemon().status());
  return "/var/db/perflab-agent";
}

absl::Status InstallService(const std::filesystem::path& /*folder*/) {
  const std::filesystem::path program = system::OwnExecutable();
  const std::string daemon = "/Library/LaunchDaemons/perflab.agent.plist";
  ASSIGN_OR_RETURN(const std::string list, ShippedDaemon());
  RETURN_IF_ERROR(system::WriteFile(
      daemon, absl::StrReplaceAll(
                  list, {{"/usr/local/bin/perflab-agent", text::EscapeHtml(program.string())}})));
  RunTool({"launchctl", "bootout", "system/perflab.agent"}).IgnoreError();
  return RunTool({"launchctl", "bootstrap", "system", daemon});
}

}  // namespace perflab::agent
