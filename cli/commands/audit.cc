#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"

namespace perflab::cli {
namespace {

class AuditCommand : public Command {
 public:
  Usage Describe() override {
    return {"audit",
            "List who submitted or changed what, newest first",
            {"perflab audit --limit 20"},
            Flags{{"--limit", "N", "How many entries at most", &limit_}} + format_.flags() +
                connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    output::Sheet sheet(
        destination,
        {{"time", "Time"}, {"actor", "Who"}, {"action", "Action"}, {"detail", "Detail"}});
    RETURN_IF_ERROR(lab.controller().ForEachPage(
        &AdminStub::ListAudit, v1::ListAuditRequest(), [&](const v1::ListAuditResponse& page) {
          for (const v1::AuditEntry& entry : page.entries()) {
            if (sheet.size() == limit_) return false;
            sheet.Add(
                {TimeField(entry.time()), {entry.actor()}, {entry.action()}, {entry.detail()}});
          }
          return true;
        }));
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  uint64_t limit_ = 100;
};

}  // namespace

std::unique_ptr<Command> NewAudit() { return std::make_unique<AuditCommand>(); }

}  // namespace perflab::cli
