#include "cli/server/controller_flags.h"
#include "cli/server_commands/server_commands.h"
#include "common/grpc_client/client.h"
#include "common/protocol/json.h"
#include "common/system/log.h"
#include "common/system/stop.h"

namespace perflab::cli {
namespace {

class ControllerCommand : public Command {
 public:
  Usage Describe() override {
    return {"controller",
            "Run only the controller, which queues jobs and stores results",
            {"perflab controller --data /var/lib/perflab --advertise lab.example.com"},
            flags_.flags()};
  }

  absl::StatusOr<int> Run() override {
    system::CatchStopSignals();
    rpc::SilenceLibraryLogs();
    ASSIGN_OR_RETURN(const controller::ControllerOptions options, flags_.Options());
    ASSIGN_OR_RETURN(const auto serving, controller::Controller::Start(options));
    const std::filesystem::path file = options.data / controller::kAdminFile;
    RETURN_IF_ERROR(rpc::WriteSecretJsonFile(file, serving->connection()));
    system::Log("the controller is ready at ", serving->connection().controller(), "; clients use ",
                file.string(), ", agents ", controller::kJoinFile, " and analyzers ",
                controller::kAnalyzerFile);
    system::WaitForStop(absl::InfiniteDuration());
    return kExitDone;
  }

 private:
  ControllerFlags flags_{.listen = "0.0.0.0:7455"};
};

}  // namespace

std::unique_ptr<Command> NewController() { return std::make_unique<ControllerCommand>(); }

}  // namespace perflab::cli
