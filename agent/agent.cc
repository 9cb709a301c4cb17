#include "agent/agent.h"

#include <thread>

#include "absl/strings/str_split.h"
#include "agent/identity.h"
#include "agent/platform.h"
#include "agent/session.h"
#include "agent/worker.h"
#include "common/system/lock.h"
#include "common/system/stop.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

v1::Hello HelloOf(const AgentOptions& options) {
  v1::Hello hello;
  *hello.mutable_facts() = DetectFacts();
  hello.set_version(PERFLAB_VERSION);
  hello.add_capabilities("steps.1");
  for (const std::string& label : options.labels) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(text::ValidUtf8(label), absl::MaxSplits('=', 1));
    (*hello.mutable_labels())[parts.first] = parts.second;
  }
  return hello;
}

}  // namespace

absl::Status RunAgent(const AgentOptions& options) {
  rpc::QuietLibraries();
  ASSIGN_OR_RETURN(const system::FileLock claim, system::ClaimDataFolder(options.data));
  const std::filesystem::path data = std::filesystem::canonical(options.data);
  RETURN_IF_ERROR(PrepareLauncher(data));
  ASSIGN_OR_RETURN(HostLock host_lock, HostLock::Open(HostLock::DefaultPath()));
  ASSIGN_OR_RETURN(const v1::AgentIdentity identity,
                   EnsureEnrolled(data, options.join_file, options.name));
  const v1::Connection& lab = identity.connection();
  const rpc::Peer controller("controller", lab.controller(), lab.certificate_authority(),
                             lab.token());

  Inbox inbox;
  Outbox outbox;
  Worker worker({.data = data,
                 .cached_builds = options.cached_builds,
                 .download = std::bind_front(Download, controller)},
                std::move(host_lock), inbox, outbox);
  const std::jthread working([&] { worker.Run(); });
  absl::Status ended = KeepConnected(controller, HelloOf(options), inbox, outbox);
  inbox.Close();
  system::RequestStop();
  return ended;
}

}  // namespace perflab::agent
