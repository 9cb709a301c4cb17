#include "cli/display/investigation_progress.h"

#include "analyzer/report/investigation_report.h"
#include "cli/command_line/console.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"

namespace perflab::cli {
namespace {

std::string SuspectedText(const v1::Experiment& experiment) {
  const v1::Range& range = experiment.suspected();
  std::string text =
      absl::StrCat("Suspected: ", output::CountText(experiment.suspected_count(), "commit"), ", ",
                   model::ShortId(range.first()));
  if (experiment.suspected_count() > 1)
    absl::StrAppend(&text, " to ", model::ShortId(range.last()));
  return text;
}

}  // namespace

void InvestigationProgressDisplay::Show(const v1::Investigation& investigation) {
  const bool problem_is_new = problem_ != investigation.problem();
  problem_ = investigation.problem();
  if (problem_is_new && !problem_.empty() && investigation.state() == v1::STATE_RUNNING)
    Warn(problem_ + "; trying again");
  for (; experiments_shown_ < investigation.experiments_size(); ++experiments_shown_) {
    const v1::Experiment& experiment = investigation.experiments(experiments_shown_);
    // A search asks whether another part of the range has a change, so it suspects nothing yet.
    if (experiment.has_suspected() && experiment.aim() != v1::Experiment::AIM_SEARCH &&
        suspected_ != SuspectedText(experiment)) {
      suspected_ = SuspectedText(experiment);
      Say(suspected_);
    }
    if (experiment.outcome().empty()) return;
    Say(analyzer::ExperimentText(experiment), ": ", text::Printable(experiment.outcome()));
  }
}

}  // namespace perflab::cli
