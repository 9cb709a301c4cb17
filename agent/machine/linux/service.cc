// The unit is deploy/systemd/perflab-agent.service, which gives its folder to its own user.
#include "agent/machine/platform.h"
#include "agent/machine/posix/helpers.h"

namespace perflab::agent {

absl::StatusOr<std::filesystem::path> ServiceFolder(const std::string& job_user) {
  RETURN_IF_ERROR(RequireRoot());
  if (!job_user.empty())
    return BadInput("the service does not run as root, so it cannot take --job-user");
  if (!std::filesystem::exists("/run/systemd/system"))
    return BadInput("systemd does not run here; leave this flag out");
  // Before the join code is used up.
  RETURN_IF_ERROR(RunTool({"systemctl", "cat", "perflab-agent.service"}));
  return "/var/lib/perflab-agent";
}

absl::Status InstallService(const std::filesystem::path& folder) {
  RETURN_IF_ERROR(RunTool({"systemd-sysusers", "perflab-agent.conf"}));
  RETURN_IF_ERROR(RunTool({"chown", "-hR", "perflab-agent:", folder.string()}));
  return RunTool({"systemctl", "enable", "--now", "perflab-agent.service"});
}

}  // namespace perflab::agent
