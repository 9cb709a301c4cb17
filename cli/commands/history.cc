#include "analyzer/matrix/row_scope.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/text_plot.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"

namespace perflab::cli {
namespace {

void WritePoints(const v1::History& history, size_t window,
                 const output::Destination& destination) {
  output::Sheet sheet(destination, {{"benchmark"},
                                    {"metric"},
                                    {"unit"},
                                    {"machine"},
                                    {"configuration"},
                                    {"os"},
                                    {"arch"},
                                    {"revision"},
                                    {"date"},
                                    {"value"},
                                    {"moving_average"},
                                    {"ratio"},
                                    {"annotation"}});
  for (const v1::Series& series : history.series()) {
    const std::vector<double> averages =
        analyzer::MovingAverage(std::span(series.values().data(), series.values().size()), window);
    std::map<int, v1::Series::Mark> marks;
    for (const v1::Series::Mark& mark : series.marks())
      marks[static_cast<int>(mark.point())] = mark;
    const v1::Subject& subject = series.subject();
    const v1::Platform& platform = series.platform();
    for (int at = 0; at < series.values_size(); ++at) {
      const v1::Revision& revision = history.revisions(static_cast<int>(series.revisions(at)));
      const v1::Series::Mark& mark = marks[at];
      const std::optional<double> ratio =
          mark.has_before() ? analyzer::SpeedRatio(subject, mark.before(), mark.after())
                            : std::nullopt;
      sheet.Add({{subject.benchmark()},
                 {subject.metric()},
                 {subject.unit()},
                 {platform.machine()},
                 {platform.configuration()},
                 {platform.facts().os()},
                 {platform.facts().arch()},
                 {revision.id()},
                 TimeFieldIf(revision.has_date(), revision.date()),
                 {series.values(at)},
                 {averages[at]},
                 {output::ValueIf(ratio.has_value(), ratio.value_or(0))},
                 {mark.annotation()}});
    }
  }
  sheet.Finish();
}

class HistoryCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "history",
        "Plot benchmarks along a branch, with their moving averages and steps",
        {"perflab history --project runtime --filter 'StackWalk.*' --on arch=arm64",
         "perflab history --project runtime --format csv > history.csv"},
        Flags{{"--project", "NAME", "The project", request_.mutable_project(), Presence::kRequired},
              {"--branch", "NAME", "The branch (default: the main one)", request_.mutable_branch()},
              {"-f,--filter", "GLOB...", "Only these benchmarks", &filters_},
              {"--metric", "GLOB", "Only these metrics; may be repeated", &metrics_},
              {"--on", "SELECTOR", "Only these machines: arch=arm64", request_.mutable_selector()},
              {"--last", "N", "Only each series' last N points", &last_},
              {"--window", "N", "How many points the moving average is of", &window_}} +
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    request_.mutable_filters()->Assign(filters_.begin(), filters_.end());
    request_.mutable_metrics()->Assign(metrics_.begin(), metrics_.end());
    request_.set_last(last_);
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::History history,
                     lab.ReadFromAnalyzer(&AnalyzerStub::GetHistory, request_));
    if (history.series().empty()) return NothingMatches("--filter, --metric and --on");
    if (!destination.for_people()) {
      WritePoints(history, window_, destination);
      return kExitDone;
    }
    const std::vector<v1::Revision> revisions(history.revisions().begin(),
                                              history.revisions().end());
    output::Page page = destination.NewPage();
    for (const v1::Series& series : history.series()) {
      page.Heading(absl::StrCat(analyzer::TitleOf(series.subject()), " on ",
                                analyzer::DisplayNameOf(series.platform())));
      analyzer::WritePlot(series, revisions, window_, page);
    }
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  v1::HistoryRequest request_;
  std::vector<std::string> filters_;
  std::vector<std::string> metrics_;
  uint32_t last_ = 0;
  uint64_t window_ = 5;
};

}  // namespace

std::unique_ptr<Command> NewHistory() { return std::make_unique<HistoryCommand>(); }

}  // namespace perflab::cli
