#include "agent/daemon/agent.h"

#include <algorithm>
#include <functional>
#include <thread>

#include "absl/strings/str_split.h"
#include "agent/daemon/controller_stream.h"
#include "agent/daemon/identity.h"
#include "agent/machine/platform.h"
#include "agent/worker/worker.h"
#include "common/protocol/capabilities.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

v1::Hello MakeHello(const v1::AgentIdentity& identity, const AgentOptions& options) {
  v1::Hello hello;
  *hello.mutable_facts() = DetectFacts();
  hello.set_version(PERFLAB_VERSION);
  for (const protocol::Capability& capability : protocol::kCapabilities)
    hello.add_capabilities(capability.name);
  hello.set_transient(options.longest_idle != absl::InfiniteDuration());
  for (const std::string& label : identity.labels()) {
    const auto [key, value] =
        std::pair<std::string, std::string>(absl::StrSplit(label, absl::MaxSplits('=', 1)));
    (*hello.mutable_labels())[key] = value;
  }
  return hello;
}

absl::StatusOr<v1::AgentIdentity> Join(const std::filesystem::path& data,
                                       const AgentOptions& options) {
  if (!options.job_user.empty())
    RETURN_IF_ERROR(WithContext("--job-user", FindJobUser(options.job_user)).status());
  ASSIGN_OR_RETURN(v1::AgentIdentity identity, EnsureEnrolled(data, options.join, options.name));
  RETURN_IF_ERROR(SaveSettings(data, options.labels, options.job_user, identity));
  return identity;
}

// In cores: a quarter of them, and at least half of one.
double DefaultMaxLoad() { return std::max(0.5, DetectFacts().cores() / 4.0); }

absl::Status CheckCpusUsable(const std::vector<int>& cpus) {
  if (cpus.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<int> previous, WithContext("--cpus", PinThread(cpus)));
  return PinThread(previous).status();
}

}  // namespace

absl::Status RunAgent(const AgentOptions& options) {
  rpc::SilenceLibraryLogs();
  ASSIGN_OR_RETURN(const system::FileLock claim, system::ClaimDataFolder(options.data));
  const std::filesystem::path data = std::filesystem::canonical(options.data);
  const std::filesystem::path builds = options.builds.empty() ? data / "builds" : options.builds;
  RETURN_IF_ERROR(system::MakeFolder(builds));
  WorkerOptions work{.data = data,
                     .builds = std::filesystem::canonical(builds),
                     .cache = options.cache,
                     .cpus = options.cpus,
                     .longest_idle = options.longest_idle};
  work.reporting.max_load = options.max_load.value_or(DefaultMaxLoad());
  RETURN_IF_ERROR(CheckCpusUsable(options.cpus));
  ASSIGN_OR_RETURN(const v1::AgentIdentity identity, Join(data, options));
  if (!identity.job_user().empty()) {
    ASSIGN_OR_RETURN(work.user, WithContext("--job-user", FindJobUser(identity.job_user())));
    // Jobs must be able to reach their workspace. Each of the agent's own files stays private.
    std::filesystem::permissions(
        data, std::filesystem::perms::others_exec | std::filesystem::perms::group_exec,
        std::filesystem::perm_options::add);
  }
  KillLeftoverProcesses(data);
  RETURN_IF_ERROR(PrepareLauncher(data));
  ASSIGN_OR_RETURN(HostLock host_lock, HostLock::Open(HostLock::DefaultPath()));
  const v1::Connection& lab = identity.connection();
  const rpc::Client controller("controller", lab.controller(), lab.certificate_authority(),
                               lab.token());

  Inbox inbox;
  FolderSpool spool(data / "spool");
  Outbox outbox(spool);
  RETURN_IF_ERROR(outbox.Recover());
  work.download = std::bind_front(DownloadFromController, controller);
  work.controller_host = lab.controller().substr(0, lab.controller().rfind(':'));
  Worker worker(std::move(work), std::move(host_lock), inbox, outbox);
  const std::jthread working([&] {
    worker.Run();
    if (!inbox.closed()) system::Log("leaving, since there is no work");
    system::RequestStop();
  });
  const std::optional<Disconnection> ended =
      KeepConnected(controller, MakeHello(identity, options), inbox, outbox);
  inbox.Close();
  system::RequestStop();
  if (!ended) return absl::OkStatus();
  if (ended->reason != Disconnection::Reason::kTokenRejected) return ended->status;
  return absl::UnauthenticatedError(absl::StrCat(
      "this machine's token was revoked, or the lab does not know it; to join again, retire the ",
      "machine, delete ", IdentityFile(data).string(), " and give --join"));
}

absl::Status JoinAsService(AgentOptions options) {
  rpc::SilenceLibraryLogs();
  ASSIGN_OR_RETURN(options.data, WithContext("--service", ServiceFolder(options.job_user)));
  std::string name;
  {
    // Released before the service claims it.
    ASSIGN_OR_RETURN(const system::FileLock claim, system::ClaimDataFolder(options.data));
    ASSIGN_OR_RETURN(const v1::AgentIdentity identity, Join(options.data, options));
    name = identity.name();
  }
  RETURN_IF_ERROR(InstallService(options.data));
  system::Log(name, " has joined, and its agent now runs as a service from ",
              options.data.string());
  return absl::OkStatus();
}

}  // namespace perflab::agent
