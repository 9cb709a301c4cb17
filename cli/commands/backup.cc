#include <filesystem>
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "common/output/quantity.h"

namespace perflab::cli {
namespace {

class BackupCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "backup",
        "Add a verified backup to a folder, while the lab goes on",
        {"perflab backup /var/backups/perflab --keep 14"},
        Flags{{"folder", "DIR", "A folder on the controller's host", &folder_, Presence::kRequired},
              {"--keep", "N", "How many backups to keep there; 0 for all", &keep_}} +
            connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    v1::CreateBackupRequest request;
    request.set_folder(std::filesystem::absolute(folder_).string());
    request.set_keep(keep_);
    ASSIGN_OR_RETURN(const v1::Backup backup,
                     lab.controller().Call(&AdminStub::CreateBackup, request, kWholeStoreTimeout));
    Say("Backup ", backup.id(), " (",
        output::QuantityText(static_cast<double>(backup.bytes()), "B"), ") is in ",
        request.folder(), ". It holds the lab's secrets, so keep it private.");
    return kExitDone;
  }

 private:
  ConnectionFlag connection_;
  std::string folder_;
  uint32_t keep_ = 7;
};

}  // namespace

std::unique_ptr<Command> NewBackup() { return std::make_unique<BackupCommand>(); }

}  // namespace perflab::cli
