#include "analyzer/analyzer.h"
#include "cli/server/web_flags.h"
#include "cli/server_commands/server_commands.h"
#include "common/grpc_client/client.h"
#include "common/rpc/connection.h"
#include "common/system/stop.h"

namespace perflab::cli {
namespace {

constexpr const char* kAnalyzerAddress = "0.0.0.0:7456";

class AnalyzerCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "analyzer",
        "Run only an analyzer, which turns a controller's results into matrices and alerts",
        {"perflab analyzer --connection /var/lib/perflab/analyzer.json"},
        Flags{{"--connection", "FILE", "analyzer.json from the controller's data folder",
               &connection_, Presence::kRequired},
              {"--listen", "HOST:PORT", "Where to serve gRPC; port 0 picks a free one", &listen_},
              {"--advertise", "HOST", "The host that clients are told to call", &advertise_}} +
            web_.flags()};
  }

  absl::StatusOr<int> Run() override {
    system::CatchStopSignals();
    rpc::SilenceLibraryLogs();
    analyzer::AnalyzerOptions options{.advertise = advertise_};
    ASSIGN_OR_RETURN(options.listen, WithContext("--listen", rpc::Address::Parse(listen_)));
    ASSIGN_OR_RETURN(options.lab, rpc::LoadConnection(connection_));
    ASSIGN_OR_RETURN(options.web, web_.Options(listen_ == kAnalyzerAddress, advertise_));
    RETURN_IF_ERROR(analyzer::RunAnalyzer(options));
    return kExitDone;
  }

 private:
  std::string connection_;
  WebFlags web_;
  std::string listen_ = kAnalyzerAddress;
  std::string advertise_;
};

}  // namespace

std::unique_ptr<Command> NewAnalyzer() { return std::make_unique<AnalyzerCommand>(); }

}  // namespace perflab::cli
