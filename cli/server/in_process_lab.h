#pragma once

#include "analyzer/service.h"
#include "common/system/process.h"
#include "controller/controller.h"

namespace perflab::cli {

// How the wait for a new agent ended. kStopped means that this process was asked to stop.
enum class AgentStart : uint8_t { kConnected, kStopped };

// Why the agent has not connected, or empty if it has.
std::optional<std::string> ProblemOf(const absl::StatusOr<AgentStart>& started);

// A controller and an analyzer in this process, on one port, and perhaps an agent as its child.
// It serves until destroyed.
class InProcessLab {
 public:
  static absl::StatusOr<std::unique_ptr<InProcessLab>> Start(controller::ControllerOptions options,
                                                             const analyzer::PublicSite& site = {});
  ~InProcessLab();

  // The admin's connection from anywhere, and from this host.
  v1::Connection connection() const;
  v1::Connection local_connection() const;

  // Both services, with the analyzer's token.
  const rpc::Client& self() const { return *self_; }

  // Starts the perflab-agent that is beside this program, and waits until it has connected.
  // `log` becomes its standard error, and `builds` is as its flag.
  absl::StatusOr<AgentStart> StartAgent(const std::filesystem::path& data, int log,
                                        const std::filesystem::path& builds = {});

  bool AgentHasEnded();

  // Raises and files alerts from now on.
  void StartTracking();

 private:
  InProcessLab() = default;

  // Empty if the agent should keep the name that it has, or that it would choose itself.
  absl::StatusOr<std::string> NameForAgent(const std::filesystem::path& data) const;
  bool AgentIsConnected(const std::filesystem::path& data) const;

  std::filesystem::path data_;
  std::optional<rpc::Client> self_;
  std::unique_ptr<analyzer::Service> analyzer_ = analyzer::Service::Create();
  std::unique_ptr<controller::Controller> controller_;
  std::optional<system::Process> agent_;
  system::Descriptor agent_input_;
};

}  // namespace perflab::cli
