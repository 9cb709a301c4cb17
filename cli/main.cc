#include "cli/commands/commands.h"
#include "common/system/os.h"

namespace perflab::cli {
namespace {

// In the order of --help.
std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {NewInit,      NewRun,   NewMatrix,  NewCompare,   NewShow,     NewWatch,
        NewAlerts,    NewAlert, NewExplain, NewBisect,    NewDownload, NewListings,
        NewCalibrate, NewMute,  NewHistory, NewDetect,    NewImport,   NewExport,
        NewRuns,      NewLogs,  NewCancel,  NewRevisions, NewMachines, NewMachine,
        NewProject,   NewToken, NewSecret,  NewAudit,     NewCheck,    NewBackup}) {
    commands.push_back(make());
  }
#ifdef PERFLAB_SERVER
  for (const auto make : {NewRestore, NewSalvage, NewUp, NewController, NewAnalyzer})
    commands.push_back(make());
#endif
  return commands;
}

}  // namespace
}  // namespace perflab::cli

int main(int count, char** arguments) {
  perflab::system::PrepareStreams();
  return perflab::CatchAll("perflab", [&] {
    return perflab::cli::ParseAndRun(perflab::cli::AllCommands(), count, arguments);
  });
}
