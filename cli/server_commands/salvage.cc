#include "cli/command_line/console.h"
#include "cli/server_commands/server_commands.h"
#include "common/text/escape.h"
#include "controller/controller.h"

namespace perflab::cli {
namespace {

class SalvageCommand : public Command {
 public:
  Usage Describe() override {
    return {"salvage",
            "Take a lab whose store's log is damaged back to just before the damage",
            {"perflab salvage --data /var/lib/perflab"},
            {{"--data", "DIR", "The folder of a lab that does not start", &data_,
              Presence::kRequired}}};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const std::string done, controller::Salvage(data_));
    Say(text::Printable(done), " Start the lab, and run `perflab check`.");
    return kExitDone;
  }

 private:
  std::string data_;
};

}  // namespace

std::unique_ptr<Command> NewSalvage() { return std::make_unique<SalvageCommand>(); }

}  // namespace perflab::cli
