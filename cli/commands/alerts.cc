#include "analyzer/matrix/verdict.h"
#include "analyzer/report/cell_text.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"

namespace perflab::cli {
namespace {

std::vector<output::Field> AlertFields(const v1::Alert& alert) {
  const v1::Finding& finding = alert.finding();
  const v1::Movement& largest =
      finding.movements().empty() ? v1::Movement::default_instance() : finding.movements(0);
  const std::optional<double> ratio =
      analyzer::SpeedRatio(largest.subject(), largest.before(), largest.after());
  const std::string kind = model::EnumText(alert.kind());
  return {{alert.id()},
          {model::EnumText(alert.state()), model::StateText(alert)},
          {kind, finding.creep() ? "creep" : kind},
          {finding.scope()},
          {finding.range().first()},
          {finding.range().last()},
          {model::RangeText(finding.range())},
          {uint64_t{finding.series()}},
          {alert.culprit(), model::ShortId(alert.culprit())},
          {largest.subject().benchmark(), analyzer::TitleOf(largest.subject())},
          RatioField(ratio),
          {alert.branch()},
          {alert.assignee()},
          {alert.filing().url()},
          {alert.milestone()},
          {finding.creep()},
          {finding.fix().first()},
          {finding.fix().last()},
          {model::EnumText(alert.confirmation())},
          {output::ValueIf(alert.investigation() != 0, alert.investigation())}};
}

class AlertsCommand : public Command {
 public:
  Usage Describe() override {
    return {"alerts",
            "List a project's alerts that are not closed, and whatever has stopped reporting",
            {"perflab alerts --project runtime", "perflab alerts --project runtime --all"},
            Flags{{"--project", "NAME", "The project", &project_, Presence::kRequired},
                  {"--all", "", "Closed ones too", &all_},
                  {"--assignee", "NAME", "Only this person's", &assignee_},
                  {"--no-wait", "", "Do not wait for detection to catch up", &no_wait_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    v1::ListAlertsRequest request;
    request.set_project(project_);
    request.set_closed(all_);
    request.set_wait(!no_wait_);
    RETURN_IF_ERROR(
        lab.controller().Call(&TrackingStub::ListAlerts, request, rpc::kBulkCallTimeout).status());
    request.clear_wait();
    constexpr output::Align kRight = output::Align::kRight;
    output::Sheet sheet(destination, {{"id", "Alert", kRight},
                                      {"state", "State"},
                                      {"kind", "Kind"},
                                      {"scope", "Scope"},
                                      {"first_revision"},
                                      {"last_revision"},
                                      {"", "Suspects"},
                                      {"series", "Series", kRight},
                                      {"culprit", "Culprit"},
                                      {"benchmark", "Largest"},
                                      {"ratio", "Ratio", kRight},
                                      {"branch", "Branch"},
                                      {"assignee", "Assignee"},
                                      {"issue", "Issue"},
                                      {"milestone"},
                                      {"creep"},
                                      {"fix_first_revision"},
                                      {"fix_last_revision"},
                                      {"confirmation", "Paired run"},
                                      {"investigation"}});
    std::vector<std::string> warnings;
    RETURN_IF_ERROR(
        lab.controller().ForEachPage(&TrackingStub::ListAlerts, request, [&](const auto& page) {
          for (const v1::Alert& alert : page.alerts()) {
            if (!assignee_.empty() && assignee_ != alert.assignee()) continue;
            sheet.Add(AlertFields(alert));
            if (!alert.filing().problem().empty())
              warnings.push_back(
                  absl::StrCat("alert ", alert.id(), ": ", alert.filing().problem()));
          }
          return true;
        }));
    sheet.Finish();
    if (sheet.size() == 0 && destination.for_people()) Say("There are no alerts.");
    ASSIGN_OR_RETURN(const v1::Tracked tracked, lab.GetTracked(project_));
    for (const v1::Health::Silence& silence : tracked.health().silences()) Warn(silence.text());
    for (const std::string& warning : warnings) Warn(warning);
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  std::string project_;
  std::string assignee_;
  bool all_ = false;
  bool no_wait_ = false;
};

}  // namespace

std::unique_ptr<Command> NewAlerts() { return std::make_unique<AlertsCommand>(); }

}  // namespace perflab::cli
