#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "cli/commands/commands.h"
#include "cli/client/client.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "common/protocol/time.h"

namespace perflab::cli {
namespace {

class MachineCommand : public Command {
 public:
  Usage Describe() override {
    return {"machine",
            "Drain, resume, reserve, retire or label a machine",
            {"perflab machine drain ampere-1 --reason 'new fan'",
             "perflab machine reserve ampere-1 --for 2h",
             "perflab machine label ampere-1 pool=arm quiet"},
            Flags{{"action", "ACTION", "drain, resume, reserve, retire, label or unlabel", &action_,
                   Need::kRequired},
                  {"name", "NAME", "The machine", request_.mutable_name(), Need::kRequired},
                  {"labels", "KEY[=VALUE]", "For label and unlabel", &labels_},
                  {"--reason", "TEXT", "Why, for those whose jobs it skips",
                   standing_.mutable_reason()},
                  {"--for", "TIME", "Go back to how it was after this long", &time_},
                  {"--user", "NAME", "Whose jobs a reserved machine takes (default: yours)",
                   standing_.mutable_reserved_for()}} +
                connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    constexpr std::array kModes = {v1::Standing::MODE_DRAINED, v1::Standing::MODE_ACTIVE,
                                   v1::Standing::MODE_RESERVED, v1::Standing::MODE_RETIRED};
    ASSIGN_OR_RETURN(const size_t action,
                     ChooseWord("action", action_,
                                {"drain", "resume", "reserve", "retire", "label", "unlabel"}));
    if (labels_.empty() != (action < kModes.size()))
      return BadInput("label and unlabel take labels, and no other action does");
    for (const std::string& label : labels_) {
      const std::pair<std::string, std::string> parts =
          absl::StrSplit(label, absl::MaxSplits('=', 1));
      if (action == kModes.size()) {
        (*request_.mutable_add_labels())[parts.first] = parts.second;
      } else {
        request_.add_remove_labels(parts.first);
      }
    }
    if (!time_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration time, ParseTime("--for", time_));
      *standing_.mutable_until() = results::ToProto(absl::Now() + time);
    }
    if (action < kModes.size()) (*request_.mutable_standing() = standing_).set_mode(kModes[action]);
    ASSIGN_OR_RETURN(const Client lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::Machine machine,
                     lab.controller().Call(&AdminStub::UpdateMachine, request_));
    Say(machine.name(), " is ", results::StandingText(machine.standing()),
        machine.run_id() == 0
            ? "."
            : absl::StrCat(", and is finishing its job of run ", machine.run_id(), "."));
    return kExitDone;
  }

 private:
  ConnectionFlag connection_;
  v1::UpdateMachineRequest request_;
  v1::Standing standing_;
  std::string action_;
  std::string time_;
  std::vector<std::string> labels_;
};

}  // namespace

std::unique_ptr<Command> NewMachine() { return std::make_unique<MachineCommand>(); }

}  // namespace perflab::cli
