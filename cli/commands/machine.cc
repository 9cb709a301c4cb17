#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"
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
                   Presence::kRequired},
                  {"name", "NAME", "The machine", request_.mutable_name(), Presence::kRequired},
                  {"labels", "KEY[=VALUE]", "For label and unlabel", &labels_},
                  {"--reason", "TEXT", "Why, for those whose jobs it skips",
                   standing_.mutable_reason()},
                  {"--for", "TIME", "Go back to how it was after this long", &time_},
                  {"--user", "NAME", "Whose jobs a reserved machine takes (default: yours)",
                   standing_.mutable_reserved_for()}} +
                connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const Action action, ParseAction());
    const bool sets_mode = action.verb == Verb::kSetMode;
    if (labels_.empty() != sets_mode)
      return BadInput("label and unlabel take labels, and no other action does");
    for (const std::string& label : labels_) {
      const std::pair<std::string, std::string> parts =
          absl::StrSplit(label, absl::MaxSplits('=', 1));
      const auto& [key, value] = parts;
      if (action.verb == Verb::kLabel) {
        (*request_.mutable_add_labels())[key] = value;
      } else {
        request_.add_remove_labels(key);
      }
    }
    if (!time_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration time, ParseDuration("--for", time_));
      *standing_.mutable_until() = protocol::ToProto(absl::Now() + time);
    }
    if (sets_mode) {
      standing_.set_mode(action.mode);
      *request_.mutable_standing() = standing_;
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::Machine machine,
                     lab.controller().Call(&AdminStub::UpdateMachine, request_));
    Say(machine.name(), " is ", model::StandingText(machine.standing()),
        machine.run_id() == 0
            ? "."
            : absl::StrCat(", and is finishing its job of run ", machine.run_id(), "."));
    return kExitDone;
  }

 private:
  enum class Verb : uint8_t { kSetMode, kLabel, kUnlabel };

  struct Action {
    Verb verb;
    v1::Standing::Mode mode = v1::Standing::MODE_ACTIVE;  // For kSetMode.
  };

  absl::StatusOr<Action> ParseAction() const {
    return ParseChoice<Action>("action", action_,
                               {{"drain", {Verb::kSetMode, v1::Standing::MODE_DRAINED}},
                                {"resume", {Verb::kSetMode, v1::Standing::MODE_ACTIVE}},
                                {"reserve", {Verb::kSetMode, v1::Standing::MODE_RESERVED}},
                                {"retire", {Verb::kSetMode, v1::Standing::MODE_RETIRED}},
                                {"label", {Verb::kLabel}},
                                {"unlabel", {Verb::kUnlabel}}});
  }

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
