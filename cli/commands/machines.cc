#include "absl/strings/str_join.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "common/output/quantity.h"
#include "model/display_text.h"

namespace perflab::cli {
namespace {

std::vector<output::Field> MachineFields(const v1::Machine& machine) {
  std::set<std::string> labels;
  auto merged = machine.assigned_labels();
  merged.insert(machine.labels().begin(), machine.labels().end());
  for (const auto& [key, value] : merged) {
    labels.insert(value.empty() ? key : absl::StrCat(key, "=", value));
  }
  const v1::Facts& facts = machine.facts();
  const uint64_t memory = facts.memory_bytes();
  return {{machine.name()},
          {model::EnumText(machine.state())},
          {model::EnumText(machine.standing().mode()),
           machine.standing().mode() == v1::Standing::MODE_ACTIVE
               ? ""
               : model::StandingText(machine.standing())},
          {machine.standing().reason()},
          {facts.os(), model::OsTextOf(facts)},
          {facts.os_version()},
          {facts.arch()},
          {facts.processor()},
          {output::ValueIf(facts.cores() > 0, uint64_t{facts.cores()})},
          {output::ValueIf(memory > 0, memory),
           memory > 0 ? output::QuantityText(static_cast<double>(memory), "B") : ""},
          {absl::StrJoin(labels, ",")},
          {output::ValueIf(machine.run_id() > 0, machine.run_id())},
          {uint64_t{machine.queued_jobs()}},
          TimeFieldIf(machine.has_last_seen(), machine.last_seen()),
          {facts.host()},
          {machine.agent_version()},
          {facts.machine_arch()},
          {facts.agent_arch()},
          {facts.emulation()},
          {absl::StrJoin(machine.lacks(), "; ")}};
}

class MachinesCommand : public Command {
 public:
  Usage Describe() override {
    return {"machines",
            "List the lab's machines",
            {"perflab machines --on arch=arm64"},
            Flags{{"--on", "SELECTOR", "Only those that a run with this selector would use",
                   &selector_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    constexpr output::Align kRight = output::Align::kRight;
    output::Sheet sheet(destination, {{"name", "Machine"},
                                      {"state", "State"},
                                      {"mode", "Mode"},
                                      {"reason"},
                                      {"os", "Operating System"},
                                      {"os_version"},
                                      {"arch", "Arch"},
                                      {"processor", "Processor"},
                                      {"cores", "Cores", kRight},
                                      {"memory", "Memory", kRight},
                                      {"labels", "Labels"},
                                      {"run", "Run", kRight},
                                      {"queued_jobs", "Queued", kRight},
                                      {"last_seen", "Last Seen"},
                                      {"host"},
                                      {"agent_version"},
                                      {"machine_arch"},
                                      {"agent_arch"},
                                      {"emulation"},
                                      {"lacks", "Its Agent Cannot"}});
    v1::ListMachinesRequest request;
    request.set_selector(selector_);
    RETURN_IF_ERROR(lab.controller().ForEachPage(
        &ControllerStub::ListMachines, request, [&](const v1::ListMachinesResponse& page) {
          for (const v1::Machine& machine : page.machines()) sheet.Add(MachineFields(machine));
          return true;
        }));
    sheet.Finish();
    if (sheet.size() == 0 && selector_.empty()) {
      Say("No machine has joined; `perflab token create --role join` gives the command for that.");
    }
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  std::string selector_;
};

}  // namespace

std::unique_ptr<Command> NewMachines() { return std::make_unique<MachinesCommand>(); }

}  // namespace perflab::cli
