#include "absl/time/clock.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"
#include "common/protocol/time.h"

namespace perflab::cli {
namespace {

class MuteCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "mute",
        "Keep benchmarks from raising alerts, or list those that are",
        {"perflab mute 'Sockets.*' --project runtime --for 30d --reason 'new network card'",
         "perflab mute 'Sockets.*' --project runtime --undo"},
        Flags{{"benchmarks", "GLOB", "What to mute; leave it out for the list",
               mute_.mutable_benchmarks()},
              {"--project", "NAME", "The project", mute_.mutable_project(), Presence::kRequired},
              {"--machine", "GLOB", "Only on these machines", mute_.mutable_machines()},
              {"--for", "TIME", "How long (default: until undone)", &time_},
              {"--reason", "TEXT", "Why", mute_.mutable_reason()},
              {"--undo", "", "End the mute that has the same patterns", &undo_}} +
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    if (!time_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration time, ParseDuration("--for", time_));
      *mute_.mutable_until() = protocol::ToProto(absl::Now() + time);
    }
    if (undo_) *mute_.mutable_until() = protocol::ToProto(absl::UnixEpoch());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    const bool lists = mute_.benchmarks().empty() && mute_.machines().empty() && !mute_.has_until();
    ASSIGN_OR_RETURN(const v1::Tracked tracked,
                     lists ? lab.GetTracked(mute_.project())
                           : lab.controller().Call(&TrackingStub::SetMute, mute_));
    output::Sheet sheet(destination, {{"benchmarks", "Muted"},
                                      {"machines", "Machines"},
                                      {"until", "Until"},
                                      {"actor", "By"},
                                      {"reason", "Reason"}});
    for (const v1::Mute& mute : tracked.mutes()) {
      sheet.Add({{mute.benchmarks()},
                 {mute.machines()},
                 TimeFieldIf(mute.has_until(), mute.until()),
                 {mute.actor()},
                 {mute.reason()}});
    }
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  v1::Mute mute_;
  std::string time_;
  bool undo_ = false;
};

}  // namespace

std::unique_ptr<Command> NewMute() { return std::make_unique<MuteCommand>(); }

}  // namespace perflab::cli
