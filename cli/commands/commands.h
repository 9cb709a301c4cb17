// Each command is defined in the file of its name.
#pragma once

#include "cli/client/local_lab.h"
#include "cli/command_line/command.h"

namespace perflab::cli {

std::unique_ptr<Command> NewAlert();
std::unique_ptr<Command> NewAlerts();
std::unique_ptr<Command> NewAudit();
std::unique_ptr<Command> NewBackup();
std::unique_ptr<Command> NewBisect(LocalLabStarter start_local_lab);
std::unique_ptr<Command> NewCalibrate(LocalLabStarter start_local_lab);
std::unique_ptr<Command> NewCancel();
std::unique_ptr<Command> NewCheck();
std::unique_ptr<Command> NewCompare();
std::unique_ptr<Command> NewDetect();
std::unique_ptr<Command> NewDownload();
std::unique_ptr<Command> NewExplain(LocalLabStarter start_local_lab);
std::unique_ptr<Command> NewExport();
std::unique_ptr<Command> NewHistory();
std::unique_ptr<Command> NewImport();
std::unique_ptr<Command> NewInit();
std::unique_ptr<Command> NewListings();
std::unique_ptr<Command> NewLogs();
std::unique_ptr<Command> NewMachine();
std::unique_ptr<Command> NewMachines();
std::unique_ptr<Command> NewMatrix();
std::unique_ptr<Command> NewMute();
std::unique_ptr<Command> NewProject();
std::unique_ptr<Command> NewRevisions();
std::unique_ptr<Command> NewRun(LocalLabStarter start_local_lab);
std::unique_ptr<Command> NewRuns();
std::unique_ptr<Command> NewSecret();
std::unique_ptr<Command> NewShow();
std::unique_ptr<Command> NewToken();
std::unique_ptr<Command> NewWatch();

}  // namespace perflab::cli
