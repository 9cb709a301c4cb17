#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "common/output/quantity.h"

namespace perflab::cli {
namespace {

class CheckCommand : public Command {
 public:
  Usage Describe() override {
    return {"check",
            "Read the whole store and every mirror, and list what is damaged",
            {"perflab check"},
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(
        const v1::CheckResponse found,
        lab.controller().Call(&AdminStub::Check, v1::CheckRequest(), kWholeStoreTimeout));
    output::Sheet sheet(destination, {{"problem", "Problem"}});
    for (const std::string& problem : found.problems()) sheet.Add({{problem}});
    if (sheet.size() > 0 || !destination.for_people()) sheet.Finish();
    if (sheet.size() > 0)
      return Failure("the lab's data is damaged; bring back a backup with `perflab restore`");
    Say("No problem in ", output::CountText(found.records(), "record"), ".");
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
};

}  // namespace

std::unique_ptr<Command> NewCheck() { return std::make_unique<CheckCommand>(); }

}  // namespace perflab::cli
