#include <array>
#include <iterator>

#include "cli/commands/commands.h"
#include "common/system/os.h"
#ifdef PERFLAB_SERVER
#include "cli/server/temporary_lab.h"
#include "cli/server_commands/server_commands.h"
#endif

namespace perflab::cli {
namespace {

#ifdef PERFLAB_SERVER
constexpr LocalLabStarter kStartLocalLab = StartTemporaryLab;
#else
constexpr LocalLabStarter kStartLocalLab = nullptr;
#endif

// In the order of --help.
std::vector<std::unique_ptr<Command>> AllCommands() {
  std::array commands = {
      NewInit(),
      NewRun(kStartLocalLab),
      NewMatrix(),
      NewCompare(),
      NewShow(),
      NewWatch(),
      NewAlerts(),
      NewAlert(),
      NewExplain(kStartLocalLab),
      NewBisect(kStartLocalLab),
      NewDownload(),
      NewListings(),
      NewCalibrate(kStartLocalLab),
      NewMute(),
      NewHistory(),
      NewDetect(),
      NewImport(),
      NewExport(),
      NewRuns(),
      NewLogs(),
      NewCancel(),
      NewRevisions(),
      NewMachines(),
      NewMachine(),
      NewProject(),
      NewToken(),
      NewSecret(),
      NewAudit(),
      NewCheck(),
      NewBackup(),
#ifdef PERFLAB_SERVER
      NewRestore(),
      NewSalvage(),
      NewUp(),
      NewController(),
      NewAnalyzer(),
#endif
  };
  return {std::make_move_iterator(commands.begin()), std::make_move_iterator(commands.end())};
}

}  // namespace
}  // namespace perflab::cli

int main(int count, char** arguments) {
  perflab::system::PrepareStreams();
  return perflab::CatchAll("perflab", [&] {
    return perflab::cli::ParseAndRun(perflab::cli::AllCommands(), count, arguments);
  });
}
