#include "analyzer/history/floors.h"
#include "analyzer/matrix/verdict.h"
#include "cli/command_line/direction_flags.h"
#include "cli/commands/commands.h"
#include "cli/result_files/history_file.h"
#include "common/output/quantity.h"
#include "config/settings.h"
#include "model/alert_queries.h"
#include "model/benchmark_metric_table.h"

namespace perflab::cli {
namespace {

using formats::History;

void AddSteps(const History& history, const History::Series& series, const v1::Rule& rule,
              const google::protobuf::RepeatedPtrField<v1::Rule>& directions,
              output::Sheet& sheet) {
  model::BenchmarkMetricTable subjects;
  v1::Subject subject = subjects.Get(subjects.Intern(
      {.metric = series.metric, .unit = series.unit, .direction = series.direction}));
  subject.set_direction(config::DirectionOf(directions, subject));
  const RevisionMedians points(series);
  for (const detect::Step& step :
       detect::FindSteps(points.values, analyzer::FloorsOf(rule, subject))) {
    if (!step.IsClear()) continue;
    const std::optional<double> ratio = analyzer::SpeedRatio(subject, step.before, step.after);
    const std::string& revision = history.revisions[points.revisions[step.start]].name;
    const bool directed = subject.direction() != v1::DIRECTION_UNSPECIFIED;
    const bool worse = analyzer::IsWorse(subject, step.before, step.after);
    const History::Platform& platform = history.platforms[series.platform];
    sheet.Add({{series.benchmark},
               {platform.machine},
               {series.metric},
               {revision, model::ShortId(revision)},
               RatioField(ratio),
               {output::ValueIf(directed, std::string(worse ? "regression" : "improvement"))},
               {step.before, output::QuantityText(step.before, series.unit)},
               {step.after, output::QuantityText(step.after, series.unit)},
               {series.unit},
               {platform.configuration},
               {history.revisions[points.revisions[step.start - 1]].name},
               {step.evidence}});
  }
}

class DetectCommand : public Command {
 public:
  Usage Describe() override {
    return {"detect",
            "Find the steps in a history file, with no lab",
            {"perflab detect history.csv --threshold 3%   # columns: benchmark,revision,value"},
            Flags{{"file", "FILE", "The history: a CSV file, or github-action-benchmark's data.js",
                   &path_, Presence::kRequired},
                  {"-t,--threshold", "SIZE", "The smallest change worth reporting: 5%, 10ms",
                   &threshold_},
                  {"-n,--noise", "SIZE", "A smaller change in a time is Noise", &noise_}} +
                directions_.flags() + format_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    v1::Rule rule;
    ASSIGN_OR_RETURN(*rule.mutable_threshold(),
                     WithContext("--threshold", config::ParseThreshold(threshold_)));
    ASSIGN_OR_RETURN(*rule.mutable_noise(), WithContext("--noise", config::ParseThreshold(noise_)));
    ASSIGN_OR_RETURN(const auto directions, directions_.Rules());
    ASSIGN_OR_RETURN(const History history, LoadHistory(path_));
    std::set<std::string> metrics;
    for (const History::Series& series : history.series) metrics.insert(series.metric);
    directions_.WarnOfUnused(metrics);
    constexpr output::Align kRight = output::Align::kRight;
    output::Sheet sheet(destination, {{"benchmark", "Benchmark"},
                                      {"machine", "Machine"},
                                      {"metric", "Metric"},
                                      {"revision", "Revision"},
                                      {"ratio", "Ratio", kRight},
                                      {"kind", "Kind"},
                                      {"before", "Before", kRight},
                                      {"after", "After", kRight},
                                      {"unit"},
                                      {"configuration", "Configuration"},
                                      {"previous_revision"},
                                      {"evidence"}});
    for (const History::Series& series : history.series)
      AddSteps(history, series, rule, directions, sheet);
    sheet.Finish();
    if (destination.for_people()) {
      Say(output::CountText(sheet.size(), "step"), " in ", history.series.size(),
          " series. Revision is the first after a step; a ratio under 1 is worse.");
    }
    return kExitDone;
  }

 private:
  FormatFlag format_;
  DirectionFlags directions_;
  std::string path_;
  std::string threshold_ = "5%";
  std::string noise_ = "0.3ns";
};

}  // namespace

std::unique_ptr<Command> NewDetect() { return std::make_unique<DetectCommand>(); }

}  // namespace perflab::cli
