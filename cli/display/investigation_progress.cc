#include "cli/display/investigation_progress.h"

#include "analyzer/report/investigation_report.h"
#include "cli/command_line/console.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

std::string SuspectedText(const v1::Experiment& experiment) {
  const v1::Range& range = experiment.suspected();
  std::string text =
      absl::StrCat("Suspected: ", output::CountText(experiment.suspected_count(), "commit"), ", ",
                   results::ShortId(range.first()));
  if (experiment.suspected_count() > 1)
    absl::StrAppend(&text, " to ", results::ShortId(range.last()));
  return text;
}

}  // namespace

void BisectionDisplay::Show(const v1::Investigation& investigation) {
  if (std::exchange(problem_, investigation.problem()) != problem_ && !problem_.empty() &&
      investigation.state() == v1::STATE_RUNNING)
    Warn(problem_ + "; trying again");
  for (; told_ < investigation.experiments_size(); ++told_) {
    const v1::Experiment& experiment = investigation.experiments(told_);
    // A search beside the culprit is no sign of suspicion.
    if (experiment.has_suspected() && experiment.aim() != v1::Experiment::AIM_SEARCH &&
        suspected_ != SuspectedText(experiment))
      Say(suspected_ = SuspectedText(experiment));
    if (experiment.outcome().empty()) return;
    Say(analyzer::ExperimentText(experiment), ": ", text::Printable(experiment.outcome()));
  }
}

}  // namespace perflab::cli
