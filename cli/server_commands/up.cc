#include <unistd.h>
#include "cli/client/connection_file.h"
#include "cli/server/controller_flags.h"
#include "cli/server/in_process_lab.h"
#include "cli/server/web_flags.h"
#include "cli/server_commands/server_commands.h"
#include "common/protocol/json.h"
#include "common/rpc/connection.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/stop.h"

namespace perflab::cli {
namespace {

constexpr const char* kUpAddress = "127.0.0.1:7455";
constexpr absl::Duration kBetweenAgentChecks = absl::Seconds(2);

// Lets this user's commands find the lab while it runs. A lab works without that.
class LocalAdvertisement {
 public:
  explicit LocalAdvertisement(v1::Connection connection) : connection_(std::move(connection)) {
    absl::Status written = system::MakeFolder(LocalLabFile().parent_path());
    if (written.ok()) written = rpc::WriteSecretJsonFile(LocalLabFile(), connection_);
    if (!written.ok()) system::Log(written.message(), "; commands will need --connection");
  }

  // A newer lab may have taken the file over.
  ~LocalAdvertisement() {
    v1::Connection advertised;
    if (rpc::ReadJsonFile(LocalLabFile(), advertised).ok() &&
        advertised.token() == connection_.token()) {
      system::RemoveTree(LocalLabFile()).IgnoreError();
    }
  }

 private:
  v1::Connection connection_;
};

class UpCommand : public Command {
 public:
  Usage Describe() override {
    return {"up",
            "Run a whole lab on this machine: controller, analyzer and one agent",
            {"perflab up", "perflab up --data /var/lib/perflab --listen 0.0.0.0:7455 --no-agent"},
            controller_.flags() + web_.flags() +
                Flags{{"--no-agent", "", "Leave the measuring to other machines", &no_agent_}}};
  }

  absl::StatusOr<int> Run() override {
    system::CatchStopSignals();
    ASSIGN_OR_RETURN(const controller::ControllerOptions options, controller_.Options());
    ASSIGN_OR_RETURN(analyzer::WebOptions web,
                     web_.Options(controller_.listen == kUpAddress, options.advertise));
    ASSIGN_OR_RETURN(const std::unique_ptr<InProcessLab> lab,
                     InProcessLab::Start(options, web.site));
    web.owner_token = lab->connection().token();
    ASSIGN_OR_RETURN(const auto pages, WithContext("--web", analyzer::WebSite::Start(
                                                                web, {lab->self(), lab->self()})));
    lab->StartTracking();
    const auto start_agent = [&] { return lab->StartAgent(options.data / "agent", STDERR_FILENO); };
    if (!no_agent_) {
      ASSIGN_OR_RETURN(const AgentStart started, start_agent());
      if (started == AgentStart::kStopped) return kExitDone;
    }

    const LocalAdvertisement advertisement(lab->local_connection());
    v1::Connection connection = lab->connection();
    connection.set_web(pages->url());
    system::Log("to open its pages, signed in: ", pages->owner_link());
    const std::filesystem::path file = options.data / controller::kAdminFile;
    RETURN_IF_ERROR(rpc::WriteSecretJsonFile(file, connection));
    system::Log("the lab is ready at ", connection.controller(), "; its connection file is ",
                file.string());

    for (absl::Duration pause = kBetweenAgentChecks; !system::WaitForStop(pause);) {
      if (!lab->AgentHasEnded()) continue;
      system::Log("the local agent has ended; starting it again");
      const std::optional<std::string> problem = ProblemOf(start_agent());
      if (problem) system::Log(*problem);
      pause = problem ? std::min(2 * pause, absl::Hours(1)) : kBetweenAgentChecks;
    }
    return kExitDone;
  }

 private:
  ControllerFlags controller_{.listen = kUpAddress};
  WebFlags web_;
  bool no_agent_ = false;
};

}  // namespace

std::unique_ptr<Command> NewUp() { return std::make_unique<UpCommand>(); }

}  // namespace perflab::cli
