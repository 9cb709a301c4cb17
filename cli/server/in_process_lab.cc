#include "cli/server/in_process_lab.h"

#include <set>

#include "common/protocol/json.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/os.h"
#include "common/system/stop.h"
#include "perflab/v1/controller.grpc.pb.h"
#include "perflab/v1/store.pb.h"

namespace perflab::cli {
namespace {

constexpr absl::Duration kAgentStartTimeout = absl::Minutes(1);
constexpr absl::Duration kAgentStopTimeout = absl::Seconds(10);

}  // namespace

std::optional<std::string> ProblemOf(const absl::StatusOr<AgentStart>& started) {
  if (!started.ok()) return std::string(started.status().message());
  if (*started == AgentStart::kStopped) return "stopped";
  return std::nullopt;
}

absl::StatusOr<std::unique_ptr<InProcessLab>> InProcessLab::Start(
    controller::ControllerOptions options, const analyzer::PublicSite& site) {
  rpc::SilenceLibraryLogs();
  std::unique_ptr<InProcessLab> lab(new InProcessLab());
  lab->data_ = std::filesystem::absolute(options.data);
  options.other_services.push_back(lab->analyzer_->grpc_service());
  ASSIGN_OR_RETURN(lab->controller_, controller::Controller::Start(options));
  v1::Connection own;
  const absl::Status read = rpc::ReadJsonFile(lab->data_ / controller::kAnalyzerFile, own);
  lab->self_.emplace("controller", lab->controller_->local_address(), own.certificate_authority(),
                     own.token());
  RETURN_IF_ERROR(lab->analyzer_->Connect(*lab->self_, site));
  RETURN_IF_ERROR(read);
  // For the holders of other tokens, whose connection files name no analyzer.
  v1::AnnounceAnalyzerRequest announcement;
  announcement.set_address(lab->connection().analyzer());
  RETURN_IF_ERROR(lab->self_->Call(&v1::Controller::Stub::AnnounceAnalyzer, announcement).status());
  return lab;
}

void InProcessLab::StartTracking() {
  analyzer_->StartTracking(connection().certificate_authority());
}

InProcessLab::~InProcessLab() {
  analyzer_->Stop();
  agent_input_.Close();
  if (agent_) agent_->Wait(kAgentStopTimeout);
}

v1::Connection InProcessLab::connection() const {
  v1::Connection connection = controller_->connection();
  connection.set_analyzer(connection.controller());
  return connection;
}

v1::Connection InProcessLab::local_connection() const {
  v1::Connection connection = controller_->connection();
  connection.set_controller(controller_->local_address());
  connection.set_analyzer(controller_->local_address());
  return connection;
}

bool InProcessLab::AgentIsConnected(const std::filesystem::path& data) const {
  v1::AgentIdentity identity;
  if (!rpc::ReadJsonFile(data / "identity.json", identity).ok()) return false;
  bool connected = false;
  const absl::Status listed = self_->ForEachPage(
      &v1::Controller::Stub::ListMachines, v1::ListMachinesRequest(),
      [&](const v1::ListMachinesResponse& page) {
        const auto own = std::ranges::find(page.machines(), identity.name(), &v1::Machine::name);
        if (own == page.machines().end()) return true;
        connected =
            own->state() == v1::Machine::STATE_IDLE || own->state() == v1::Machine::STATE_BUSY;
        return false;
      });
  return listed.ok() && connected;
}

// The agent's folder may have been deleted, or be missing from a backup of release 0.1.0. The
// machine of this host's name may as well be another agent's, so it is left alone.
absl::StatusOr<std::string> InProcessLab::NameForAgent(const std::filesystem::path& data) const {
  v1::AgentIdentity identity;
  if (rpc::ReadJsonFile(data / "identity.json", identity).ok() && !identity.name().empty())
    return "";
  std::set<std::string> taken;
  RETURN_IF_ERROR(self().ForEachPage(&v1::Controller::Stub::ListMachines, v1::ListMachinesRequest(),
                                     [&](const v1::ListMachinesResponse& page) {
                                       for (const v1::Machine& machine : page.machines()) {
                                         if (machine.enrolled()) taken.insert(machine.name());
                                       }
                                       return true;
                                     }));
  const std::string host = system::HostName();
  if (!taken.contains(host)) return "";
  std::string name = host;
  for (int number = 2; taken.contains(name); ++number) name = absl::StrCat(host, "-", number);
  system::Log("the lab has a machine called ", host, ", so the local agent joins as ", name,
              ". To take over that one's history, run `perflab machine retire` on both, delete ",
              (data / "identity.json").string(), " and start again");
  return name;
}

absl::StatusOr<AgentStart> InProcessLab::StartAgent(const std::filesystem::path& data, int log,
                                                    const std::filesystem::path& builds) {
  // The address that others are told may not be reachable from here.
  v1::Connection join;
  RETURN_IF_ERROR(rpc::ReadJsonFile(data_ / controller::kJoinFile, join));
  join.set_controller(controller_->local_address());
  const std::filesystem::path join_file = data_ / "secrets" / "local-join.json";
  RETURN_IF_ERROR(rpc::WriteSecretJsonFile(join_file, join));

  const std::filesystem::path program = system::OwnExecutable().parent_path() / "perflab-agent";
  if (!std::filesystem::exists(program)) {
    return Failure(program.string(), " is missing; install perflab-agent beside perflab");
  }
  // The agent of a lab that was killed stops by itself, but may not have yet.
  if (!system::ClaimDataFolder(data).ok()) {
    system::Log("waiting for an earlier agent to leave ", data.string());
    RETURN_IF_ERROR(system::ClaimDataFolder(data, kAgentStopTimeout).status());
  }
  ASSIGN_OR_RETURN(system::Pipe input, system::Pipe::Open());
  system::SpawnOptions spawn{
      .arguments = {program, "--connection", join_file, "--data", data, "--until-input-ends"},
      .descriptors = {input.read.get(), -1, log}};
  ASSIGN_OR_RETURN(const std::string name, NameForAgent(data));
  if (!name.empty()) spawn.arguments.insert(spawn.arguments.end(), {"--name", name});
  if (!builds.empty()) spawn.arguments.insert(spawn.arguments.end(), {"--builds", builds});
  ASSIGN_OR_RETURN(system::Process agent, system::Process::Start(spawn));
  agent_.emplace(std::move(agent));
  agent_input_ = std::move(input.write);
  const absl::Time deadline = absl::Now() + kAgentStartTimeout;
  while (!AgentIsConnected(data)) {
    if (AgentHasEnded() || absl::Now() > deadline)
      return Failure("the local agent did not start; see what it said, or give `up` --no-agent");
    if (system::WaitForStop(absl::Milliseconds(10))) return AgentStart::kStopped;
  }
  return AgentStart::kConnected;
}

bool InProcessLab::AgentHasEnded() {
  return agent_ && agent_->Wait(absl::ZeroDuration()).has_value();
}

}  // namespace perflab::cli
