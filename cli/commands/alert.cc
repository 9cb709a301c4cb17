#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/verdict.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"

namespace perflab::cli {
namespace {

void WriteEvents(const v1::Alert& alert, const output::Destination& destination) {
  output::Sheet sheet(destination, {{"time", "Time"}, {"actor", "Who"}, {"text", "What"}});
  for (const v1::Alert::Event& event : alert.events())
    sheet.Add({TimeField(event.time()), {event.actor()}, {event.text()}});
  sheet.Finish();
}

void WriteMovements(const v1::Alert& alert, const output::Destination& destination) {
  constexpr output::Align kRight = output::Align::kRight;
  output::Sheet sheet(destination, {{"benchmark", "Benchmark"},
                                    {"metric", "Metric"},
                                    {"unit"},
                                    {"machine", "Machine"},
                                    {"configuration", "Configuration"},
                                    {"before", "Before", kRight},
                                    {"after", "After", kRight},
                                    {"ratio", "Ratio", kRight},
                                    {"recovered", "Recovered"}});
  for (const v1::Movement& movement : alert.finding().movements()) {
    const v1::Subject& subject = movement.subject();
    const auto ratio = analyzer::SpeedRatio(subject, movement.before(), movement.after());
    sheet.Add({{subject.benchmark()},
               {subject.metric()},
               {subject.unit()},
               {movement.machine()},
               {movement.configuration()},
               {movement.before(), output::QuantityText(movement.before(), subject.unit())},
               {movement.after(), output::QuantityText(movement.after(), subject.unit())},
               RatioField(ratio),
               {movement.recovered(), movement.recovered() ? "yes" : ""}});
  }
  sheet.Finish();
}

absl::Status WriteReport(const LabClient& lab, uint64_t id,
                         const output::Destination& destination) {
  v1::ReportRequest request;
  request.set_id(id);
  if (destination.format == output::Format::kTable)
    request.set_style(v1::ReportRequest::STYLE_PLAIN);
  ASSIGN_OR_RETURN(const rpc::Client analyzer, lab.FindAnalyzer());
  ASSIGN_OR_RETURN(const v1::AlertReport report,
                   analyzer.Call(&AnalyzerStub::GetReport, request, rpc::kBulkCallTimeout));
  if (destination.for_people()) {
    output::Page page = destination.NewPage();
    page.Heading(report.title());
    page.Paragraph("Labels: " + absl::StrJoin(report.labels(), ", "));
    *destination.out << '\n' << report.body();
    return absl::OkStatus();
  }
  output::Sheet sheet(destination, {{"id"}, {"title"}, {"labels"}, {"body"}});
  sheet.Add({{id}, {report.title()}, {absl::StrJoin(report.labels(), ",")}, {report.body()}});
  sheet.Finish();
  return absl::OkStatus();
}

class AlertCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "alert",
        "Read an alert, or triage some",
        {"perflab alert show 7                 # its report; also: series, log",
         "perflab alert accept 7 8 --note 'the price of the security fix'",
         "perflab alert defer 7 --milestone 9.0", "perflab alert duplicate 8 --of 7"},
        Flags{
            {"action", "ACTION",
             "show, series, log, acknowledge, accept, defer, duplicate, noise, reopen, assign, "
             "note or file",
             &action_, Presence::kRequired},
            {"alerts", "ID", "The alerts", &ids_, Presence::kRequired},
            {"--note", "TEXT", "For the alert's log", triage_.mutable_note()},
            {"--to", "NAME", "Who is to look after it; assign without it is to nobody", &assignee_},
            {"--milestone", "NAME", "For defer", triage_.mutable_milestone()},
            {"--of", "ID", "For duplicate: the other alert", &original_}} +
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const Action action, ParseAction());
    for (const std::string& word : ids_) {
      ASSIGN_OR_RETURN(const uint64_t id, ParseId("an alert", word));
      triage_.add_ids(id);
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    const bool only_reads =
        action.verb == Verb::kShow || action.verb == Verb::kSeries || action.verb == Verb::kLog;
    RETURN_IF_ERROR(only_reads ? Read(lab, action.verb) : Triage(lab, action));
    return kExitDone;
  }

 private:
  enum class Verb : uint8_t { kShow, kSeries, kLog, kAssign, kNote, kFile, kSetState };

  struct Action {
    Verb verb;
    v1::Alert::State state = v1::Alert::STATE_UNSPECIFIED;  // For kSetState.
  };

  absl::StatusOr<Action> ParseAction() const {
    return ParseChoice<Action>("action", action_,
                               {{"show", {Verb::kShow}},
                                {"series", {Verb::kSeries}},
                                {"log", {Verb::kLog}},
                                {"assign", {Verb::kAssign}},
                                {"note", {Verb::kNote}},
                                {"file", {Verb::kFile}},
                                {"reopen", {Verb::kSetState, v1::Alert::STATE_OPEN}},
                                {"acknowledge", {Verb::kSetState, v1::Alert::STATE_ACKNOWLEDGED}},
                                {"defer", {Verb::kSetState, v1::Alert::STATE_DEFERRED}},
                                {"accept", {Verb::kSetState, v1::Alert::STATE_ACCEPTED}},
                                {"duplicate", {Verb::kSetState, v1::Alert::STATE_DUPLICATE}},
                                {"noise", {Verb::kSetState, v1::Alert::STATE_NOISE}}});
  }

  absl::Status Read(const LabClient& lab, Verb verb) const {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    if (triage_.ids_size() > 1) return BadInput(action_, " takes one alert");
    if (verb == Verb::kShow) return WriteReport(lab, triage_.ids(0), destination);
    ASSIGN_OR_RETURN(const v1::Alert alert, lab.GetAlert(triage_.ids(0)));
    if (verb == Verb::kLog) {
      WriteEvents(alert, destination);
    } else {
      WriteMovements(alert, destination);
    }
    return absl::OkStatus();
  }

  absl::Status Triage(const LabClient& lab, Action action) {
    if (action.verb == Verb::kNote && triage_.note().empty())
      return BadInput("give the note with --note");
    if (action.verb == Verb::kSetState) triage_.set_state(action.state);
    if (action.verb == Verb::kAssign || !assignee_.empty()) triage_.set_assignee(assignee_);
    triage_.set_file(action.verb == Verb::kFile);
    triage_.set_duplicate_of(original_);
    ASSIGN_OR_RETURN(const auto changed, lab.controller().Call(&TrackingStub::Triage, triage_));
    for (const v1::Alert& alert : changed.alerts()) Say(model::AlertStatusText(alert));
    return absl::OkStatus();
  }

  FormatFlag format_;
  ConnectionFlag connection_;
  v1::TriageRequest triage_;
  std::string action_;
  std::string assignee_;
  std::vector<std::string> ids_;
  uint64_t original_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewAlert() { return std::make_unique<AlertCommand>(); }

}  // namespace perflab::cli
