#include "cli/command_line/console.h"
#include "cli/server_commands/server_commands.h"
#include "controller/controller.h"

namespace perflab::cli {
namespace {

class RestoreCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "restore",
        "Make a lab's data folder from a backup",
        {"perflab restore /var/backups/perflab --data /var/lib/perflab"},
        {{"folder", "DIR", "The folder that `perflab backup` wrote", &folder_, Presence::kRequired},
         {"--data", "DIR", "A new or empty folder", &data_, Presence::kRequired},
         {"--backup", "N", "Which backup (default: the newest)", &id_}}};
  }

  absl::StatusOr<int> Run() override {
    RETURN_IF_ERROR(controller::Restore(folder_, id_, data_));
    Say("Restored. Start the lab with --data ", data_, ", and run `perflab check`.");
    return kExitDone;
  }

 private:
  std::string folder_;
  std::string data_;
  uint32_t id_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewRestore() { return std::make_unique<RestoreCommand>(); }

}  // namespace perflab::cli
