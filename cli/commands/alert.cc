#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/verdict.h"
#include "cli/commands/commands.h"
#include "cli/client/client.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"

namespace perflab::cli {
namespace {

void WriteEvents(const v1::Alert& alert, const output::Destination& destination) {
  output::Sheet sheet(destination, {{"time", "Time"}, {"actor", "Who"}, {"text", "What"}});
  for (const v1::Alert::Event& event : alert.events())
    sheet.Add({TimeField(results::FromProto(event.time())), {event.actor()}, {event.text()}});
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
               ratio ? output::Field{*ratio, output::RatioText(*ratio)} : output::Field(),
               {movement.recovered(), movement.recovered() ? "yes" : ""}});
  }
  sheet.Finish();
}

absl::Status WriteReport(const Client& lab, uint64_t id, const output::Destination& destination) {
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
             &action_, Need::kRequired},
            {"alerts", "ID", "The alerts", &ids_, Need::kRequired},
            {"--note", "TEXT", "For the alert's log", triage_.mutable_note()},
            {"--to", "NAME", "Who is to look after it; assign without it is to nobody", &assignee_},
            {"--milestone", "NAME", "For defer", triage_.mutable_milestone()},
            {"--of", "ID", "For duplicate: the other alert", &original_}} +
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const size_t action,
                     ChooseWord("action", action_,
                                {"show", "series", "log", "assign", "note", "file", "reopen",
                                 "acknowledge", "defer", "accept", "duplicate", "noise"}));
    for (const std::string& word : ids_) {
      ASSIGN_OR_RETURN(const uint64_t id, ParseId("an alert", word));
      triage_.add_ids(id);
    }
    ASSIGN_OR_RETURN(const Client lab, connection_.Connect());
    RETURN_IF_ERROR(action <= kLog ? Read(lab, action) : Triage(lab, action));
    return kExitDone;
  }

 private:
  // From kReopen on, in the order of the states.
  enum Action : uint8_t { kShow, kSeries, kLog, kAssign, kNote, kFile, kReopen };

  absl::Status Read(const Client& lab, size_t action) const {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    if (triage_.ids_size() > 1) return BadInput(action_, " takes one alert");
    if (action == kShow) return WriteReport(lab, triage_.ids(0), destination);
    v1::AlertId id;
    id.set_id(triage_.ids(0));
    ASSIGN_OR_RETURN(const v1::Alert alert, lab.controller().Call(&TrackingStub::GetAlert, id));
    (action == kLog ? WriteEvents : WriteMovements)(alert, destination);
    return absl::OkStatus();
  }

  absl::Status Triage(const Client& lab, size_t action) {
    if (action == kNote && triage_.note().empty()) return BadInput("give the note with --note");
    if (action >= kReopen)
      triage_.set_state(static_cast<v1::Alert::State>(v1::Alert::STATE_OPEN + action - kReopen));
    if (action == kAssign || !assignee_.empty()) triage_.set_assignee(assignee_);
    triage_.set_file(action == kFile);
    triage_.set_duplicate_of(original_);
    ASSIGN_OR_RETURN(const auto changed, lab.controller().Call(&TrackingStub::Triage, triage_));
    for (const v1::Alert& alert : changed.alerts()) Say(results::AlertStatusText(alert));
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
